UPDATE webhooks
SET settings = json_set(settings, '$.verification.toleranceSeconds', defaults.column3), version = version + 1, pending = true
FROM (VALUES ('linear', 60, 28800), ('zoom', 300, 7200), ('sendgrid', 300, 90000), ('calendly', 300, 90000), ('discord', 300, 900)) AS defaults
WHERE settings ->> '$.verification.provider' = defaults.column1
  AND settings ->> '$.verification.toleranceSeconds' = defaults.column2;
