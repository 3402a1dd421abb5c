"""Database models. `inventory.actions` writes them and `inventory.queries` reads them."""

from inventory.models.activity import Activity
from inventory.models.card_edits import CardEdit
from inventory.models.checks import Answer, Check, Sample
from inventory.models.corpora import Corpus
from inventory.models.decisions import BlindRating, Decision, ProposalBinding
from inventory.models.disambiguators import Disambiguator, Labelling
from inventory.models.history import SenseChange
from inventory.models.identities import Identity
from inventory.models.projects import Invitation, Membership, PasswordReset, Project, Role
from inventory.models.releases import Release
from inventory.models.reviewer_assignments import ReviewerAssignment
from inventory.models.runs import Candidate, Run, TermRun
from inventory.models.senses import Context, Sense, Term
from inventory.models.tokens import Token
from inventory.models.upgrades import PendingReplay
from inventory.models.verdicts import Kind, Resolution, Verdict
from inventory.models.vocabularies import Vocabulary

__all__ = [
    "Activity",
    "Answer",
    "BlindRating",
    "Candidate",
    "CardEdit",
    "Check",
    "Context",
    "Corpus",
    "Decision",
    "Disambiguator",
    "Identity",
    "Invitation",
    "Kind",
    "Labelling",
    "Membership",
    "PasswordReset",
    "PendingReplay",
    "Project",
    "ProposalBinding",
    "Release",
    "Resolution",
    "ReviewerAssignment",
    "Role",
    "Run",
    "Sample",
    "Sense",
    "SenseChange",
    "Term",
    "TermRun",
    "Token",
    "Verdict",
    "Vocabulary",
]
