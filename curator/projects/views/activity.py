from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from curator.web.access import project_view
from curator.web.pagination import get_page
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.activity import list_activities


@project_view(Role.ADMIN)
def show_activity(request: HttpRequest, actor: Actor) -> HttpResponse:
    action, username = (request.GET.get(name, "").replace("\0", "").strip() for name in ("action", "person"))
    context = {
        "page": get_page(request, list_activities(actor, action, username)),
        "action": action,
        "person": username,
    }
    return render(request, "projects/activity.html", context)


urlpatterns = [path("activity/", show_activity, name="activity")]
