INSERT INTO twins
SELECT 'default, with a hog', workers, verdict
FROM spinlock_compare('s_lock', 'twin', ARRAY[:workers], duration => '0.8s');
