\echo Use "ALTER EXTENSION nnmf UPDATE" to load this file. \quit

-- Each change to sql/extension is repeated here until 0.3.0 is released, and then this file is frozen.
-- Never drop a public object: users' views and columns depend on them.

CREATE FUNCTION nnmf.topics(source text, rank int DEFAULT NULL, options jsonb DEFAULT '{}')
RETURNS SETOF nnmf.topic_summary AS 'MODULE_PATHNAME', 'nnmf_topics'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 20;
COMMENT ON FUNCTION nnmf.topics IS 'What a query or table is about: its topics, the largest first';

CREATE TYPE nnmf.tree_node AS (
    node int,
    parent int,
    component int,
    title text,
    share float8);
COMMENT ON TYPE nnmf.tree_node IS 'A row of nnmf.tree()';

CREATE FUNCTION nnmf.tree(model nnmf.model)
RETURNS SETOF nnmf.tree_node AS 'MODULE_PATHNAME', 'nnmf_tree'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 30;
COMMENT ON FUNCTION nnmf.tree IS 'A model''s components, in groups of related ones';

-- This block stays last. It gives each function that is newer than 0.1.0, and that this transaction
-- has created, the rights of its nearest older one, so that what was revoked stays closed.
DO $$
DECLARE
    pair record;
    given record;
BEGIN
    FOR pair IN
        SELECT new.oid::regprocedure AS function, new.proacl AS new_rights, old.proacl AS old_rights, new.proowner
        FROM (VALUES ('fit', '{topics,merge_components,drop_components,split_component,update}'::name[]),
                     ('_scan', '{_scan_row,_scan_add_row,_scan_rows}'),
                     ('basis', '{vocabulary,similar_features,tree}'),
                     ('project', '{recommend,clear_cache}'),
                     ('scores', '{report_on,summarize,emerging}'),
                     ('votes', '{labels}'),
                     ('predict', '{evaluate}'),
                     ('save', '{adopt}'),
                     ('refresh', '{update_model}')) AS kin (old_name, new_names)
        JOIN pg_proc old ON old.proname = old_name AND old.pronamespace = 'nnmf'::regnamespace
        JOIN pg_proc new ON new.proname = ANY (new_names) AND new.pronamespace = old.pronamespace
        JOIN pg_depend member ON (member.classid, member.objid, member.deptype) = ('pg_proc'::regclass, new.oid, 'e')
        WHERE member.xmin = (SELECT xmin FROM pg_extension WHERE extname = 'nnmf') AND old.proacl IS NOT NULL
    LOOP
        FOR given IN SELECT * FROM aclexplode(coalesce(pair.new_rights, acldefault('f', pair.proowner))) WHERE grantee <> pair.proowner LOOP
            EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM %s', pair.function,
                           coalesce(nullif(given.grantee, 0)::regrole::text, 'PUBLIC'));
        END LOOP;
        FOR given IN SELECT * FROM aclexplode(pair.old_rights) LOOP
            EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s %s', pair.function,
                           coalesce(nullif(given.grantee, 0)::regrole::text, 'PUBLIC'),
                           CASE WHEN given.is_grantable THEN 'WITH GRANT OPTION' END);
        END LOOP;

        -- Rights that a script gives count as those of a fresh install, which a dump leaves out.
        DELETE FROM pg_init_privs WHERE (classoid, objoid) = ('pg_proc'::regclass, pair.function);
        DELETE FROM pg_shdepend
        WHERE (classid, objid, deptype) = ('pg_proc'::regclass, pair.function, 'i')
          AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database());
    END LOOP;
END $$;
