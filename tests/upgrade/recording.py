"""Lists the requests that show a site's stored data."""

from tests.upgrade.scenario import DEMO, WARD

# Roles and blind review change the responses of these paths, so every user requests them.
USER_PATHS = """
    exports summary dashboard senses?with_retired=true verdicts cases cases?show=names cases?show=ruled
    samples history members
"""
ADMIN_PATHS = """
    invitations assignments jobs imports corpora terms vocabularies runs term-runs releases models
    labellings evaluations homonyms reports/enhancement reports/enhancement/terms reports/enhancement/csv
    reports/data-sets reports/term-sizes
"""
# For each item of the list at the key, the paths with the item's fields filled in.
ITEM_PATHS = {
    "corpora": "corpora/{id}/facets corpora/{id}/survey corpora/{id}/spellings?term=MS",
    "terms": "terms/{id}/shares",
    "senses?with_retired=true": "senses/{id}/contexts",
    "imports": "imports/{id}/conflicts",
    "vocabularies": "vocabularies/{id}/coverage",
    "runs": "runs/{number}/totals",
    "term-runs": "term-runs/{id}/cards term-runs/{id}/edits",
    "cases": "cases/{card_id}",
    "cases?show=names": "cases/{card_id}",
    "cases?show=ruled": "cases/{card_id}",
    "samples": "samples/{id} samples/{id}/checks",
    "releases": "releases/{number} releases/{number}/terms releases/{number}/model/terms",
    "labellings": "labellings/{id}/terms labellings/{id}/examples?term=0&sense=0",
    "evaluations": "evaluations/{id}",
    "homonyms": "homonyms/{id} homonyms/{id}/terms",
}
PROJECT_PAGES = """
    / inventory/ history/ adjudicate/ activity/ export/ imports/ delete-text/ label/ label/model/
    label/corpora/ members/ runs/ runs/new/ runs/survey/ reports/ reports/data-sets/ reports/evaluations/
    reports/homonyms/ documents/ releases/ releases/differences/ vocabularies/ team/ team/assignments/
    settings/ guidelines/ terms/1/concordance/ terms/1/map/ terms/1/samples/ terms/1/shares/ senses/1/
    senses/1/documents/ cards/1/spot-check/
"""
ITEM_PAGES = {
    "terms": "terms/{id}/",
    "runs": "runs/{number}/",
    "term-runs?status=found": "review/{id}/",
    "cases": "adjudicate/{card_id}/",
    "samples": "samples/{id}/",
    "releases": "releases/{number}/",
    "vocabularies": "vocabularies/{id}/",
    "labellings": "label/corpora/{id}/",
    "evaluations": "reports/evaluations/{id}/",
    "homonyms": "reports/homonyms/{id}/",
}


def expand_paths(admin, templates_by_list):
    return [
        template.format(**item)
        for list_path, templates in templates_by_list.items()
        for item in admin.list_items(f"{DEMO}/{list_path}")
        for template in templates.split()
    ]


def list_pages(admin):
    paths = PROJECT_PAGES.split() + expand_paths(admin, ITEM_PAGES)
    return ["/", "/tokens/", "/p/2/", *(f"/p/1/{path.lstrip('/')}" for path in paths)]


def list_requests(admin, usernames):
    """Return (username, method, path, body) tuples.

    The order matters: exports and opened documents add activity records, so the activity is read first.
    """
    requests = [("admin", "GET", f"{project}/activity", None) for project in (DEMO, WARD)]
    blind_paths = expand_paths(admin, {"term-runs?run=3": ITEM_PATHS["term-runs"]})
    for username in usernames:
        paths = ["projects", DEMO, WARD]
        if username != "former-member":
            paths += [f"{DEMO}/{path}" for path in USER_PATHS.split() + (blind_paths if username != "admin" else [])]
        requests += [(username, "GET", path, None) for path in paths]

    paths = ADMIN_PATHS.split() + expand_paths(admin, ITEM_PATHS)
    for cards_path in expand_paths(admin, {"term-runs": "term-runs/{id}/cards"}):
        paths += expand_paths(admin, {cards_path: "cards/{card[id]}/contexts"})
    paths += ["term-runs/1/map", "releases/2/differences?since=1", "concepts?q=disease"]
    paths += [f"corpora/{corpus_id}/documents/{number}" for corpus_id in (1, 2) for number in (0, 1, 2, 7)]
    paths = [f"{DEMO}/{path}" for path in paths] + [f"{WARD}/{path}" for path in ("corpora", "jobs", "members")]
    requests += [("admin", "GET", path, None) for path in paths]

    posts = [(path, None) for path in expand_paths(admin, {"labellings": "labellings/{id}/export"})]
    posts += [(path, {}) for path in expand_paths(admin, {"terms": "terms/{id}/occurrences?limit=500"})]
    posts += [("deletions/preview", {"patient": f"patient-{number:02}"}) for number in (0, 1, 7, 29)]
    text = "The PCA pump gave morphine. MS lesions relapsed. Methotrexate for RA. Warfarin raised PT."
    posts += [("label", {"text": text, "release": release}) for release in (1, 2)]
    posts += [
        ("exports", {"format": export["name"], "release": release, "contexts": export["contexts"] != "never"})
        for export in admin.list_items("export-formats")
        for release in (1, 2, None)
    ]
    return requests + [("admin", "POST", f"{DEMO}/{path}", body) for path, body in posts]
