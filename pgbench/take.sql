-- Ordinary backends on one lock; needs no worker slots.  The lock's name is
-- text, so use -M prepared (or extended).
--   pgbench -n -M prepared -f pgbench/take.sql -D lock=s_lock -D iterations=100 \
--     -D hold_ns=50 -D think_ns=200 -c 256 -j 8 -T 10
SELECT spinlock_take(:lock, :iterations, spinlock_workload(hold_ns => :hold_ns, think_ns => :think_ns));
