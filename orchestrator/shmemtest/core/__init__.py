"""What every other package speaks of: results, rules, cases, options, chips, units and errors."""
