from django.dispatch import Signal

# Sent with `term`, inside the transaction, when a change may have opened or closed cards that it did not
# touch. The receiver is in `curator`, because this package cannot read a corpus's occurrence arrays.
coverage_outdated = Signal()
