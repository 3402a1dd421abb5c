"""Evaluating induction methods against an inventory."""
