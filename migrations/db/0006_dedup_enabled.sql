UPDATE webhooks SET settings = json_set(settings, '$.dedup.enabled', json('true'));
