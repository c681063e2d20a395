"""From where a part is to the next stroke: goals, contacts, routes, and cutting a stroke."""
