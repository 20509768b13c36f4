"""Documents as text, Markdown, LaTeX and PDF. The renderers know trees and blocks, and no result."""
