from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import path

from inventory.queries.projects import has_site_admin


@login_not_required
def check_health(request: HttpRequest) -> HttpResponse:
    try:
        has_site_admin()
    except DatabaseError:
        return HttpResponse("The database cannot be reached.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [path("healthz", check_health, name="healthz")]
