"""Infrastructure that the pages and API operations of every feature share."""
