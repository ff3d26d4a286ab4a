-- What PostGraphile needs to answer the same questions from Spine's tables, under their policies.
CREATE SCHEMA peer;

CREATE VIEW peer.entities WITH (security_invoker) AS
SELECT id, type, name, sort_name, source_system, source_id, fields, version, valid_at AS updated_at
FROM entities
WHERE expired_at = 'infinity' AND merged_into IS NULL AND removed_at IS NULL AND private_to IS NULL;
COMMENT ON VIEW peer.entities IS '@primaryKey id';

CREATE VIEW peer.findings WITH (security_invoker) AS
SELECT id, type, status, severity, explanation, opened_at, rank, entity_id, path_id FROM findings;
COMMENT ON VIEW peer.findings IS '@primaryKey id';

CREATE FUNCTION peer.entities_related(entity peer.entities) RETURNS SETOF peer.entities
LANGUAGE sql STABLE AS $$
  SELECT * FROM peer.entities WHERE id = ANY (ARRAY(
    SELECT target_id FROM links WHERE expired_at = 'infinity' AND entity_id = entity.id
    UNION SELECT entity_id FROM links WHERE expired_at = 'infinity' AND target_id = entity.id
    UNION SELECT target_id FROM edges WHERE expired_at = 'infinity' AND source_id = entity.id
    UNION SELECT source_id FROM edges WHERE expired_at = 'infinity' AND target_id = entity.id))
  ORDER BY sort_name, id
$$;

CREATE FUNCTION peer.entities_findings(entity peer.entities) RETURNS SETOF peer.findings
LANGUAGE sql STABLE AS $$
  SELECT * FROM peer.findings WHERE status = 'ACTIVE' AND id = ANY (ARRAY(
    SELECT id FROM findings WHERE entity_id = entity.id
    UNION ALL SELECT id FROM findings WHERE path_id = ANY (ARRAY(
      SELECT id FROM paths
      WHERE expired_at = 'infinity' AND (identity_id = entity.id OR resource_id = entity.id)))))
  ORDER BY rank DESC, id DESC
$$;

GRANT USAGE ON SCHEMA peer TO spine_api;
GRANT SELECT ON ALL TABLES IN SCHEMA peer TO spine_api;
