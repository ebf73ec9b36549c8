"""The steps from judgments to a thesaurus, for a program that has no database.

These functions only gather what the application keeps in its database, and call the same code.
"""
