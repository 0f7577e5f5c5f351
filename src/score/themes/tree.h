/* A model's components in groups of related ones, under one root. */
#pragma once

#include "score/open_model.h"

typedef struct TreeNode {
    int32 number, parent; /* a component has its own number, and the root has the parent 0 */
    const char *title;    /* UTF-8 */
    double share;
} TreeNode;

/* Each node comes before its children, and those come with the largest first. */
typedef struct Tree {
    int count;
    TreeNode *nodes;
} Tree;

Tree model_tree(OpenModel *open);
