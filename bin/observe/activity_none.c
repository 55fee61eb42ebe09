/* Other systems than Linux show too little of a process for its activity. */
#include "config.h"

#include "observe/activity.h"

struct activity {
    const struct keeper_state *state;
};

struct activity *activity_new(const struct keeper_state *state)
{
    static struct activity only;

    only.state = state;
    return &only;
}

void activity_look(struct activity *activity, struct process_tree *tree)
{
    tree_walk(tree, activity->state->keeper, activity->state->command);
}

int activity_exits(const struct activity *activity)
{
    (void)activity;
    return -1;
}

void activity_notice_exits(struct activity *activity)
{
    (void)activity;
}

struct stw_tree *activity_exact_programs(struct activity *activity)
{
    (void)activity;
    return NULL;
}

void activity_finish(struct activity *activity, struct process_tree *tree)
{
    (void)activity;
    (void)tree;
}

void activity_store(const struct activity *activity, const struct process_tree *tree,
                    struct stw_run *run)
{
    (void)activity;
    (void)tree;
    (void)run;
}

void activity_free(struct activity *activity, struct process_tree *tree)
{
    (void)activity;
    (void)tree;
}
