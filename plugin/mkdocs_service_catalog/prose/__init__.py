"""What people write, as HTML that is safe to publish and as plain Markdown."""
