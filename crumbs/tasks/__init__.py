"""Tasks: work that outlives a conversation. Each is a Markdown file (task.py) that ends in a log (timeline.py).

A task's life, and the file that does each step:

1. It is created in the backlog, and later edited and logged to: writing.py.
2. It becomes the active task of a worktree: transitions.py. This machine notes that under state/: local_state.py.
3. Hooks give it to each conversation there, and queue the agent's edits and test runs as evidence: active.py.
   runners.py recognises a test command, outcomes.py says whether it passed, and commits.py queues commits.
4. When a turn ends, the queue is filed in the timeline: evidence.py. If tests passed after the last edit, the task is
   ripe (ripeness.py), and the user is told once.
5. Someone closes it as done or cancelled, and may reopen it: transitions.py. proof.py asks git what was done.

An unattended runner leases a task and releases it instead: leasing.py, with fitness.py, leases.py and attempts.py.

Every step that changes a task goes through transactions.py, which locks, loads the tasks as a `Board` (board.py) and
saves them. states.py has the table of moves. reading.py only reads. report.py makes the JSON, and wording.py the text.
"""
