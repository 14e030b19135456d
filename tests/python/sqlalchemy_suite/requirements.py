"""Which of the suite's optional tests apply. Those that are not named keep the suite's default."""

from sqlalchemy.testing import exclusions, requirements

SUPPORTED = """
    autocommit boolean_col_expressions check_constraint_reflection comment_reflection
    cross_schema_fk_reflection ctes ctes_with_update_delete datetime_historic date_historic
    datetime_interval datetime_literals datetime_timezone delete_from except_ fetch_first
    foreign_key_constraint_name_reflection foreign_key_constraint_option_reflection_ondelete
    foreign_key_constraint_option_reflection_onupdate fk_constraint_option_reflection_ondelete_restrict
    fk_constraint_option_reflection_onupdate_restrict identity_columns indexes_with_expressions intersect
    isolation_level json_type legacy_unconditional_json_extract mod_operator_as_percent_sign
    order_by_label_with_expression percent_schema_names precision_numerics_enotation_large
    precision_numerics_enotation_small precision_numerics_many_significant_digits
    precision_numerics_retains_significant_digits reflect_indexes_with_ascdesc
    reflect_indexes_with_expressions reflects_pk_names regexp_match regexp_replace savepoints
    schema_create_delete schemas table_value_constructor timestamp_microseconds tuple_in unicode_ddl
    update_from uuid_data_type views window_functions
"""
MISSING = {
    "There are no temporary tables.": "temp_table_reflection temporary_tables temporary_views has_temp_table",
    "A time of day is never dropped without a CAST.": "date_coerces_from_datetime",
}


class Requirements(requirements.SuiteRequirements):
    def get_isolation_levels(self, config):
        levels = config.db.dialect.get_isolation_level_values(None)
        return {"default": "READ COMMITTED", "supported": levels}


for name in SUPPORTED.split():
    setattr(Requirements, name, property(lambda _: exclusions.open()))
for reason, names in MISSING.items():
    for name in names.split():
        setattr(Requirements, name, property(lambda _, why=reason: exclusions.skip_if(lambda: True, why)))
