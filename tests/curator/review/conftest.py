from tests.support.demo_site import demo_page, demo_site

__all__ = ["demo_page", "demo_site"]
