-- Earlier versions logged reasons that quote payloads and replies. A quote always comes after the first colon.
-- A rule on the type, severity or category quotes only that label, and stays whole.
UPDATE events SET
  reason = CASE
    WHEN status = 'filtered' AND NOT instr(reason, '; ')
      AND (reason GLOB 'type in [[]*' OR reason GLOB 'severity in [[]*' OR reason GLOB 'category in [[]*') THEN reason
    ELSE iif(instr(reason, ': '), substr(reason, 1, instr(reason, ': ')) || ' …', reason) END,
  deliveries = (
    SELECT json_group_array(json(CASE
      WHEN value ->> 'cause' = 'filtered'
        AND (value ->> 'reason' GLOB 'type in [[]*' OR value ->> 'reason' GLOB 'severity in [[]*' OR value ->> 'reason' GLOB 'category in [[]*')
        THEN value
      WHEN value ->> 'cause' IN ('filtered', 'rejected')
        THEN json_set(value, '$.reason', iif(instr(value ->> 'reason', ': '), substr(value ->> 'reason', 1, instr(value ->> 'reason', ': ')) || ' …', value ->> 'reason'))
      WHEN value ->> 'reason' GLOB 'url: *' OR value ->> 'reason' GLOB 'fallbackUrls*: *' OR value ->> 'reason' GLOB 'headers.*: *' OR value ->> 'reason' GLOB 'message: *' OR value ->> 'reason' GLOB 'transform: *'
        THEN json_set(value, '$.reason', substr(value ->> 'reason', 1, instr(value ->> 'reason', ': ')) || ' its template failed')
      ELSE value END))
    FROM json_each(deliveries)),
  runs = iif(runs IS NULL, NULL, (
    SELECT json_group_array(json_set(value,
      '$.reason', iif(instr(value ->> 'reason', ': '), substr(value ->> 'reason', 1, instr(value ->> 'reason', ': ')) || ' …', value ->> 'reason'),
      '$.logs', json((
        SELECT json_group_array(json_set(line.value, '$.message',
          iif(instr(line.value ->> 'message', ': '), substr(line.value ->> 'message', 1, instr(line.value ->> 'message', ': ')) || ' …', line.value ->> 'message')))
        FROM json_each(run.value, '$.logs') AS line))))
    FROM json_each(runs) AS run))
WHERE status != 'signature_invalid' AND (instr(reason, ': ') OR instr(deliveries, ': ') OR instr(runs, ': '));
