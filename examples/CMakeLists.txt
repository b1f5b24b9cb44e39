# Each example checks its own result.
