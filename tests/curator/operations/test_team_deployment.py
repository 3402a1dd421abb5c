import shutil
import signal
import socket
import subprocess

import pytest
import requests

from tests.support.app_instance import PageClient, find_free_port, wait_until
from tests.support.paths import REPOSITORY_ROOT
from tests.support.servers import Service

NGINX_CONFIG = REPOSITORY_ROOT / "deploy" / "nginx.conf"


@pytest.fixture
def nginx(tmp_path, request):
    """The shipped configuration, with ports and a certificate of its own."""
    program = shutil.which("nginx") or pytest.skip("nginx is not installed")
    openssl_arguments = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", tmp_path / "key.pem", "-out", tmp_path / "certificate.pem"]
    subprocess.run(["openssl", *openssl_arguments.split(), *files], check=True, capture_output=True)
    proxy_port, upstream_port = find_free_port(), find_free_port()
    server = NGINX_CONFIG.read_text().replace("/etc/sensewright", str(tmp_path))
    server = server.replace("listen 443", f"listen 127.0.0.1:{proxy_port}").replace(":8000", f":{upstream_port}")
    if getattr(request, "param", "") == "broken":  # nginx counts a missing socket as critical
        server = server.replace(f"127.0.0.1:{upstream_port}", "unix:missing.sock")
    temp_directives = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        "daemon off; pid nginx.pid; error_log stderr; events {} "
        f"http {{ access_log access.log; {temp_directives}\n{server} }}"
    )
    command = [program, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"]
    with (tmp_path / "error.log").open("w") as log:
        service = Service(
            command,
            lambda: socket.create_connection(("127.0.0.1", proxy_port)).close() is None,
            signal.SIGTERM,
            stderr=log,
        )
    service.url, service.upstream_port, service.certificate = (
        f"https://127.0.0.1:{proxy_port}",
        upstream_port,
        tmp_path / "certificate.pem",
    )
    yield service
    service.stop()


def test_site_works_behind_nginx_with_tls_postgresql_and_redis(team_site, nginx):
    team_site.environment["SENSEWRIGHT_URL"] = nginx.url
    team_site.start_server("--no-worker", port=nginx.upstream_port)
    assert "FAULT  Workers" in team_site.run_command("doctor", check=False).stdout
    team_site.start_command("worker", "--processes", 1)

    team_site.url = nginx.url
    admin = PageClient(team_site)
    admin.session.verify, admin.session.trust_env = str(nginx.certificate), False
    admin.sign_up(team_site.get_setup_link(), "admin").post("/demo/")
    admin.wait_for_page_jobs("/p/1/")
    page = admin.get("/p/1/review/")
    assert "<mark>PCA</mark>" in page.text
    assert "Strict-Transport-Security" in page.headers
    assert all(cookie.secure for cookie in admin.session.cookies)
    team_site.run_command("check", "--deploy", "--fail-level=WARNING")
    wait_until(lambda: team_site.run_command("doctor", check=False).returncode == 0, timeout_seconds=30)


@pytest.mark.parametrize("nginx", ["broken"], indirect=True)
def test_nginx_logs_errors_without_queries_or_one_time_links(nginx, tmp_path):
    with requests.Session() as session:
        session.verify, session.trust_env = str(nginx.certificate), False
        assert session.post(f"{nginx.url}/p/1/terms/1/concordance/", {"q": "quixotrel"}).status_code == 502
        for link in ("setup/", "join/", "reset/", "sign-in/?next=/join/"):
            assert session.get(f"{nginx.url}/{link}quixotrel/").headers["Referrer-Policy"] == "strict-origin"
    nginx.stop()
    assert "/concordance/" in (tmp_path / "error.log").read_text()
    assert not any("quixotrel" in log.read_text() for log in tmp_path.glob("*.log"))


def test_serve_requires_public_url_for_non_loopback_host(site):
    assert "SENSEWRIGHT_URL" in site.run_command("serve", "--host", "0.0.0.0", check=False).stderr


def test_doctor_reports_each_failure_with_its_remedy(site):
    site.environment |= {"REDIS_URL": f"redis://127.0.0.1:{find_free_port()}", "SENSEWRIGHT_URL": "http://127.0.0.1"}
    report = site.run_command("doctor", check=False)
    assert report.returncode == 1
    for remedy in ("migrates them", "REDIS_URL", "sensewright worker", "https://"):
        assert remedy in report.stdout
