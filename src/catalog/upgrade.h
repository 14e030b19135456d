/* Reading the definitions that format 1 stored. */
#ifndef CATALOG_UPGRADE_H
#define CATALOG_UPGRADE_H

#include "catalog/definition.h"

/* Rewrites the SQL of a definition that was just decoded, so that it names the types that it named then. */
int definition_upgrade(struct arena *arena, struct definition *definition);

#endif
