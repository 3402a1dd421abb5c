"""Reports on a project: enhancement, data set sizes, sense shares and run comparison."""
