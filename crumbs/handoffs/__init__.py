"""Handoffs carry a conversation's work over to the next one. Each is a Markdown file (file.py) in a store (folder.py).

1. Hooks note where each conversation runs (presence.py), and keep a transcript for a host that has none (recorder.py).
2. When a turn ends, handoff.py refreshes the handoff: progress.py reads the new part of the transcript, summary.py
   works out where the work stands, and snapshot.py writes the file.
3. The next conversation is given a handoff at its start (resume.py). If the user says to go on, it takes over the
   unfinished work (continuation.py).

Commands and MCP use handoff.py too. caller.py works out which conversation they come from.
"""
