from importlib import import_module

from django.urls import reverse

from curator.urls import PROJECT_VIEW_MODULES

OVERFLOWING_ID = 10**30


def test_overflowing_id_in_url_causes_no_server_error(project_with_candidates):
    client, project = project_with_candidates.admin.client, project_with_candidates.project.pk
    client.raise_request_exception = False
    urls = [reverse("project", args=[OVERFLOWING_ID])]
    for route in (route for module in map(import_module, PROJECT_VIEW_MODULES) for route in module.urlpatterns):
        argument_count = len(route.pattern.converters)
        for overflow_index in range(argument_count):
            keys = [OVERFLOWING_ID if index == overflow_index else 1 for index in range(argument_count)]
            urls.append(reverse(route.name, args=[project, *keys]))
    assert [url for url in urls if 500 in (client.get(url).status_code, client.post(url).status_code)] == []


def test_overlong_server_path_is_reported_as_missing(team, settings, tmp_path):
    settings.IMPORT_ROOT = str(tmp_path)
    assert "has no entry named" in team.admin.post("upload-corpus", server_path="x" * 5000).text
