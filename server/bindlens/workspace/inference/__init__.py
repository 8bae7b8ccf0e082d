"""Works out what no configuration says: compiler, targets, entry points, roots and includers."""
