"""Parsing tables: delimited text, workbooks and Parquet, with their headers and column roles."""
