"""Word sense induction and disambiguation on arrays, independent of Django and Celery."""
