"""The pages of a thesaurus."""
