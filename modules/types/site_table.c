#include "site_table.h"

bool site_table_find(scope_t *scope, site_type_t *type)
{
    (void)scope, (void)type;
    return false;
}
