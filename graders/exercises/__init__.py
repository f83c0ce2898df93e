"""The declarations of all pieces, one package a topic."""
