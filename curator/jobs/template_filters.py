"""Template filters for jobs."""

from django import template

from curator.jobs.registry import STEP_DEFINITIONS
from curator.models import Job

register = template.Library()


@register.filter
def is_cancellable(job: Job) -> bool:
    return STEP_DEFINITIONS[job.step].is_cancellable
