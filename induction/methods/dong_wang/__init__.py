"""The four induction methods of Dong and Wang."""
