\echo Use "ALTER EXTENSION nnmf UPDATE" to load this file. \quit

-- Changes to released objects go here. Never drop one: users' views and columns depend on them.
-- The build appends the new objects, from sql/extension/0.2.0.

