"""Reports, each drawn from one `Result`."""
