\echo Use "ALTER EXTENSION nnmf UPDATE" to load this file. \quit

-- Each change to sql/extension is repeated here until 0.3.0 is released, and then this file is frozen.
-- Never drop a public object: users' views and columns depend on them.
