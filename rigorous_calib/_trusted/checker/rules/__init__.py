"""One file per rule: `apply(step, known)` checks a step. docs/rules/ proves each rule."""
