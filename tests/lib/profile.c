/* The names and the sums of --functions. */
#include "config.h"

#include "observe/functions/names.h"
#include "observe/functions/profile.h"
#include "suite.h"

static const struct {
    const char *declaration;
    enum name_detail detail;
    const char *name;
} names[] = {
    {"a::b<int, c<d> >::find(char const*) const", NAME_BARE, "a::b::find"},
    {"a::b<int>::find(char const*) const", NAME_WITH_PARAMETERS, "a::b::find(char const*) const"},
    {"a::b<int>::find(char const*) const", NAME_WITH_TEMPLATES, "a::b<int>::find"},
    {"std::pair<int, long> const& pick<int>(int)", NAME_WITH_BOTH, "pick<int>(int)"},
    {"(anonymous namespace)::step(void (*)(int))", NAME_BARE, "step"},
    {"bool operator< <a>(a const&, a const&)", NAME_BARE, "operator<"},
    {"std::ostream& std::operator<< <char>(std::ostream&, char)", NAME_BARE, "std::operator<<"},
    {"bool operator==<a>(a, a)", NAME_BARE, "operator=="},
    {"a::operator->() const", NAME_BARE, "a::operator->"},
    {"operator new(unsigned long)", NAME_BARE, "operator new"},
    {"a::operator_count()", NAME_BARE, "a::operator_count"},
    {"a::run() const::{lambda(int)#2}::operator()(int) const", NAME_BARE,
     "a::run::{lambda#2}::operator()"},
    {"a::name[abi:cxx11]()", NAME_BARE, "a::name"},
    {"decltype ({parm#1}.size()) size_of<a>(a)", NAME_BARE, "size_of"},
    {"void f<((1)>(2))>()", NAME_BARE, "f"},
    {"core::fmt::write::h0123456789abcdef", NAME_BARE, "core::fmt::write"},
};

START_TEST(a_declaration_is_cut_to_its_name)
{
    struct stw_buffer name = {0};

    put_short_name(&name, names[_i].declaration, names[_i].detail);
    ck_assert_str_eq(name.data, names[_i].name);
    stw_buffer_clear(&name);
}
END_TEST

static void add(struct profile *profile, const char *outer, const char *middle, const char *inner)
{
    static struct call_stack stack = {.count = 3, .is_whole = true};

    stack.frames[0] = (struct frame){inner, "lib"};
    stack.frames[1] = (struct frame){middle, "lib"};
    stack.frames[2] = (struct frame){outer, "lib"};
    profile_add(profile, NULL, &stack, 1000);
}

static struct stw_run store(struct profile *profile)
{
    struct stw_run run;

    stw_run_init(&run);
    profile_store(profile, &run);
    profile_clear(profile);
    return run;
}

START_TEST(a_sample_counts_once_for_each_function_on_its_stack)
{
    struct profile profile = PROFILE_EMPTY;

    add(&profile, "walk", "visit", "walk.cold");
    add(&profile, "main.main", "first", "walk.isra.0");
    add(&profile, "main.main", "first", "walk@@V1");

    struct stw_run run = store(&profile);
    const struct stw_row *walk = stw_tree_find(&run.trees[STW_FUNCTIONS], NULL, "walk");

    ck_assert(walk->self_ns == 3000 && walk->total_ns == 3000 && walk->samples == 3);
    ck_assert_str_eq(walk->caller, "first");
    ck_assert(stw_tree_find_path(&run.trees[STW_STACKS], "main.main/first/walk")->self_ns == 2000);
    stw_run_clear(&run);
}
END_TEST

START_TEST(rare_stacks_are_folded_and_no_time_is_lost)
{
    struct profile profile = PROFILE_EMPTY;
    char middle[16], inner[16];
    int64_t self_ns = 0;

    for (int i = 0; i < 50000; i++) {
        snprintf(middle, sizeof middle, "middle%d", i / 250);
        snprintf(inner, sizeof inner, "inner%d", i % 250);
        add(&profile, "main", middle, inner);
        add(&profile, "main", "usual", "hot");
    }

    struct stw_run run = store(&profile);
    const struct stw_tree *stacks = &run.trees[STW_STACKS];

    STW_EACH_ROW(row, stacks)
        self_ns += row->self_ns;
    ck_assert(stacks->count < 36000 && self_ns == 100000000);
    ck_assert(stw_tree_find_path(stacks, "main/usual/hot")->self_ns == 50000000);
    ck_assert(stw_tree_find_path(stacks, "main/middle0/(rare stacks)")->self_ns == 250000);
    ck_assert(stw_tree_find(&run.trees[STW_FUNCTIONS], NULL, "inner7")->self_ns == 200000);
    stw_run_clear(&run);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_declaration_is_cut_to_its_name, 0, (int)STW_COUNT(names));
    tcase_add_test(tests, a_sample_counts_once_for_each_function_on_its_stack);
    tcase_add_test(tests, rare_stacks_are_folded_and_no_time_is_lost);
}
