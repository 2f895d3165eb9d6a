"""The words of the findings of `docs check`."""

from sitegen.site.language.messages import N_

CHECKS = {
    "models_described": N_("Models described"),
    "columns_described": N_("Columns described"),
    "models_tested": N_("Models tested"),
    "model_undescribed": N_("{model} has no description."),
    "model_untested": N_("{model} has no test."),
    "column_undescribed": N_("{model}.{column} has no description."),
    "column_missing": N_("{model}.{column} is documented, but there is no such column."),
    "column_meant": N_("Did you mean '{name}'?"),
    "broken_link": N_("The link to {target} leads nowhere in the site."),
}
