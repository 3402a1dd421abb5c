"""Renaming a corpus, with the copies of its name in other rows."""

import re
from dataclasses import replace

from django.db import transaction

from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Role, SenseChange
from inventory.queries.senses import list_all_senses
from inventory.release_format import decode_release_inventory, encode_payload


def replace_corpus_name(text: str, old_name: str, new_name: str) -> str:
    """Replace `old_name` in `text` where it is quoted, or ends a phrase such as "Run 1: method on NAME"."""
    name = re.escape(old_name)
    prefixes = "|".join(rf"(?<=\b{word} )" for word in ("on", "in", "Labelling", "Preparing"))
    pattern = rf"(?<=[“']){name}(?=[”'])|(?:{prefixes}){name}(?=\.?$| for ranking)"
    return re.sub(pattern, lambda _: new_name, text)


@transaction.atomic
def rename_corpus(actor: Actor, old_name: str, new_name: str) -> None:
    """Rename the corpora named `old_name`, also in Activity, senses, their history and releases."""
    actor.require_role(Role.ADMIN)
    project = actor.project
    lock_project(project)
    project.corpora.filter(name=old_name).update(name=new_name)
    for rows, field in (
        (project.activities.all(), "subject"),
        (list_all_senses(actor), "decided_in"),
        (SenseChange.objects.filter(term__project=project), "reason"),
    ):
        for key, text in list(rows.filter(**{f"{field}__contains": old_name}).values_list("pk", field)):
            rows.filter(pk=key).update(**{field: replace_corpus_name(text, old_name, new_name)})
    for release in project.releases.defer("references").iterator(1):
        inventory = decode_release_inventory(release)
        terms = []
        for entry in inventory.terms:
            senses = (
                replace(sense, run=replace_corpus_name(sense.run, old_name, new_name)) if sense.run else sense
                for sense in entry.senses
            )
            terms.append(replace(entry, senses=tuple(senses)))
        statement = replace_corpus_name(inventory.statement, old_name, new_name)
        release.content = encode_payload(replace(inventory, terms=tuple(terms), statement=statement))
        release.save(update_fields=["content"])
