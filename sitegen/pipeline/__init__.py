"""The stages of every command, and the job that joins them. Start reading at job.py."""
