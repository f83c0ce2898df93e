"""The references of the exercises that use the library, and are not part of it.

There is one module a lesson. An answer sees its globals, so they hold nothing but imports and
the exercises' own names.
"""
