-- psql runs this in a user's session, once that user's set-up is done.  It adds the extension to the
-- database in which the session has ended, and writes down what the workers need to take over.
\set ON_ERROR_STOP on
\set AUTOCOMMIT on
\setenv PGDATABASE :DBNAME
\set spinbench_schema `:'spinbench_psql' -X -q -A -t -d :'spinbench_owner' -f :'spinbench_install'`
\set spinbench_session ''
\if :{?spinbench_step}
	SELECT :spinbench_schema.spinlock_session() AS spinbench_session \gset
\else
	\set spinbench_step ''
\endif

-- In hexadecimal, neither the client's encoding nor its output format can change the text.
SELECT pg_catalog.encode(pg_catalog.convert_to(pg_catalog.json_build_array(
	:'HOST', :'DBNAME', :'USER', :'spinbench_session', :'spinbench_step')::pg_catalog.text, 'UTF8'), 'hex')
	AS spinbench_answer \gset
\o :spinbench_answer_file
\qecho :spinbench_answer
\o /dev/null
