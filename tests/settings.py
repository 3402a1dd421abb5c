"""The product's settings, with a temporary data directory."""

import atexit
import os
import shutil
import tempfile

os.environ["SENSEWRIGHT_HOME"] = tempfile.mkdtemp(prefix="sensewright-tests-")
atexit.register(shutil.rmtree, os.environ["SENSEWRIGHT_HOME"], ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL", "SENSEWRIGHT_URL", "SENSEWRIGHT_IMPORT_ROOT"):
    os.environ.pop(name, None)
os.environ["SENSEWRIGHT_EUTILS_URL"] = "none"  # an invalid URL, so that no test can reach NCBI

from curator.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the default is deliberately slow
WHITENOISE_AUTOREFRESH = True  # avoids a static file scan for each test client
