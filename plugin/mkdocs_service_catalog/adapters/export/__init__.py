"""The second adapter: the pages as Markdown files, for generators that run no plugin of ours."""
