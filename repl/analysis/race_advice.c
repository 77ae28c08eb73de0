/* Words a race: what the two threads do, and the fix that suits the way they meet. */
#include <string.h>

#include "analysis/race_group.h"
#include "analysis/statement.h"

enum { NEARBY_LINES = 4, MAX_NAMED = 4 };

typedef struct {
    const Subject *subject;
    const RaceCluster *cluster;
    const RaceGroup *group;   /* the one that is shown */
    const char *here, *there; /* its two lines: "line 4" */
    Assignment assignment;    /* on the line that writes */
    bool has_two_writers;     /* of one element of its array, in any group */
    bool has_rival_values;    /* and they store different values */
} Case;

/* Why the threads clash, where that is more than that neither waits; and what to do. */
typedef struct {
    const char *reason, *fix;
} Advice;

static bool is_between_blocks(const Case *c) {
    return c->group->apart == APART_IN_GRID;
}

static uint32_t line_at(const Case *c) {
    return subject_line(c->subject, c->group->at.site);
}

static uint32_t line_other(const Case *c) {
    return subject_line(c->subject, c->group->other.site);
}

/* The site of a barrier that ran strictly between the two lines, or 0. */
static uint32_t barrier_between(const Case *c) {
    const PtxModule *module = c->subject->module;
    uint32_t file = module->sites[c->group->at.site].file;
    for (uint32_t site = 1; site < module->site_count; site++) {
        const PtxSite *place = &module->sites[site];
        if (c->cluster->is_barrier[site] && place->file == file &&
            place->line > MIN(line_at(c), line_other(c)) &&
            place->line < MAX(line_at(c), line_other(c)))
            return site;
    }
    return 0;
}

static bool has_any_barrier(const Case *c) {
    for (uint32_t site = 0; site < c->subject->module->site_count; site++)
        if (c->cluster->is_barrier[site]) return true;
    return false;
}

static bool is_in_loop(const Case *c) {
    for (int back = 0; back <= NEARBY_LINES; back++) {
        const char *line = subject_source(c->subject, c->group->other.site, -back);
        if (statement_has_word(line, "for") || statement_has_word(line, "while")) return true;
    }
    return false;
}

/* Whether the lines from the read to the write touch one element of the array and no other. */
static bool works_on_one_element(const Case *c) {
    int gap = (int)line_other(c) - (int)line_at(c);
    if (gap < 0 || gap > NEARBY_LINES || !*c->assignment.array || barrier_between(c)) return false;
    int total = c->assignment.operation != '=';
    for (int ahead = 0; ahead <= gap; ahead++) {
        const char *line = subject_source(c->subject, c->group->at.site, ahead);
        int uses = statement_uses_of_target(line, &c->assignment);
        if (uses < 0 || (uses == 0 && ahead == 0)) return false;
        total += uses;
    }
    return total >= 2;
}

static const char *address_of_target(const Case *c) {
    const char *target = c->assignment.target;
    return *target == '*' ? target + 1 : subject_format(c->subject, "&%s", target);
}

/* For threads that clash only because the index ignores what tells them apart; else NULL. */
static const char *fix_missing_coordinate(const Case *c) {
    const RaceGroup *group = c->group;
    if (!group->differs_in_x) {
        bool is_y = subject_point(c->subject, group->at.id).y !=
                    subject_point(c->subject, group->other.id).y;
        const char *axis = is_y ? "y" : "z";
        return subject_format(c->subject,
                              "The threads differ only in %s, so the index seems to leave %s out. "
                              "Count it in, or launch without that dimension.",
                              axis, axis);
    }
    if (group->differs_in_thread || group->threads.count <= dim3_count(c->subject->launch->grid))
        return NULL;
    return "Every block works on the same elements. Count the block into the index: blockIdx.x * "
           "blockDim.x + threadIdx.x.";
}

/* Each of these gives its advice, or false if the race is not of its sort. */

static bool advise_same_value(const Case *c, Advice *advice) {
    if (c->group->stores_differ) return false;
    advice->reason = "the values are equal, so it does no harm yet";
    advice->fix = fix_missing_coordinate(c);
    if (advice->fix) return true;
    advice->fix = is_between_blocks(c)
                      ? "If one store is enough, leave it to one thread; for a flag that any "
                        "thread may raise, use atomicExch."
                      : "One store is enough: leave it to one thread, as in if (threadIdx.x == 0).";
    return true;
}

static bool advise_generator(const Case *c, Advice *advice) {
    const DebugType *type = c->group->region.type;
    if (!c->has_two_writers || !type || !strstr(type->name, "curand")) return false;
    advice->reason = "drawing a number changes the generator's state, so threads that share one "
                     "repeat each other's numbers";
    advice->fix = "Give each thread a state of its own, indexed by its place in the whole grid.";
    return true;
}

static bool advise_scope(const Case *c, Advice *advice) {
    if (manner_is_plain(c->group->at.manner) || manner_is_plain(c->group->other.manner))
        return false;
    if (!manner_is_block_scoped(c->group->at.manner) &&
        !manner_is_block_scoped(c->group->other.manner))
        return false;
    advice->reason = "an atomic of block scope is atomic only among the threads of its own block";
    advice->fix = "Use the one for the whole device: atomicAdd, not atomicAdd_block.";
    return true;
}

static bool advise_fence(const Case *c, Advice *advice) {
    const HandOff *hand_off = &c->group->hand_off;
    if (!hand_off->wait_site || (c->has_two_writers && !hand_off->has_release)) return false;
    const char *signal = subject_line_name(c->subject, hand_off->signal_site, c->group->at.site);
    const char *fence = is_between_blocks(c) ? "__threadfence()" : "__threadfence_block()";
    advice->reason = subject_format(
        c->subject,
        "the %s on %s does not order them, since without a fence it can overtake the write",
        c->has_two_writers ? "unlock" : "signal", signal);
    advice->fix =
        subject_format(c->subject, "Call %s after the write and before %s.", fence, signal);
    if (is_between_blocks(c) && (c->group->at.id.thread > 0 || c->group->other.id.thread > 0))
        advice->fix =
            subject_format(c->subject,
                           "%s If one thread acts for its whole block, put __syncthreads() before "
                           "that fence, and another after its wait.",
                           advice->fix);
    return true;
}

static const char *barrier_fix(const Case *c) {
    const char *first = line_at(c) < line_other(c) ? c->here : c->there;
    const char *last = line_at(c) < line_other(c) ? c->there : c->here;
    uint32_t barrier = barrier_between(c);
    if (!barrier)
        return subject_format(c->subject, "Put __syncthreads() between %s and %s.", first, last);
    return subject_format(
        c->subject,
        "The barrier on %s orders one pass of the loop, but a fast thread starts the "
        "next pass too soon. Put another __syncthreads() after %s.",
        subject_line_name(c->subject, barrier, c->group->at.site), last);
}

static bool advise_atomic_and_plain(const Case *c, Advice *advice) {
    if (!manner_is_atomic(c->group->at.manner) && !manner_is_atomic(c->group->other.manner))
        return false;
    advice->reason = "an atomic is safe only against other atomics";
    if (c->group->at.site == c->group->other.site || (!is_between_blocks(c) && barrier_between(c)))
        advice->fix =
            "Make both accesses atomic; an atomic returns the old value, if that is needed.";
    else if (!is_between_blocks(c))
        advice->fix = barrier_fix(c);
    else if (race_is_two_writes(c->group))
        advice->fix = "No barrier orders different blocks, so set it before the launch, not in the "
                      "kernel; or make this write atomic too.";
    else
        advice->fix =
            "No barrier orders different blocks, so the value is final only once the launch "
            "has ended. Read it then, or use the value that the atomic returns.";
    return true;
}

static const char *atomic_for(const Case *c) {
    const char *line = subject_source(c->subject, c->group->other.site, 0);
    switch (c->assignment.operation) {
    case '+':
    case '-': return "atomicAdd";
    case '|': return "atomicOr";
    case '&': return "atomicAnd";
    case '^': return "atomicXor";
    case '=': break;
    default: return NULL;
    }
    if (statement_has_word(line, "max") || statement_has_word(line, "fmaxf")) return "atomicMax";
    if (statement_has_word(line, "min") || statement_has_word(line, "fminf")) return "atomicMin";
    return strchr(line, '+') ? "atomicAdd" : NULL;
}

static bool advise_test_then_write(const Case *c, Advice *advice) {
    if (race_is_two_writes(c->group) || c->assignment.operation != '=' || !works_on_one_element(c))
        return false;
    const char *line = subject_source(c->subject, c->group->at.site, 0);
    const char *close = strrchr(line, ')');
    const char *array = strstr(line, c->assignment.target);
    if (!statement_has_word(line, "if") || !array || !close || array > close) return false;
    advice->reason = "between one thread's test and its write, another can change the value";
    advice->fix = subject_format(
        c->subject, "Test and write in one step, with %s.",
        strstr(line, "==") || !strpbrk(line, "<>")
            ? subject_format(c->subject, "atomicCAS(%s, expected, new_value)", address_of_target(c))
            : "atomicMax or atomicMin (for a float, a loop on atomicCAS)");
    return true;
}

static bool advise_update(const Case *c, Advice *advice) {
    if (race_is_two_writes(c->group) || !c->has_two_writers || !works_on_one_element(c))
        return false;
    const char *atomic = atomic_for(c);
    bool ignores_some =
        !subject_reads_special(c->subject, c->group->differs_in_x ? "%ctaid" : "%tid.y");
    advice->reason = "each reads the old value, changes it and writes it back, so one update can "
                     "overwrite the other";
    advice->fix = ignores_some ? fix_missing_coordinate(c) : NULL;
    if (advice->fix) return true;
    advice->fix = atomic ? subject_format(c->subject, "Make the update one step: %s(%s, ...).",
                                          atomic, address_of_target(c))
                         : "Give each element to one thread, or make the update one step with a "
                           "loop on atomicCAS.";
    return true;
}

static bool advise_shared_variable(const Case *c, Advice *advice) {
    const SimRegion *region = &c->group->region;
    if (region->kind != REGION_SHARED || c->group->size < region->size || !c->has_rival_values)
        return false;
    advice->reason = "a __shared__ variable is one for the whole block, and the last store wins";
    advice->fix = "Let one thread write it, or drop __shared__ so that each thread has its own.";
    return true;
}

static bool advise_same_target(const Case *c, Advice *advice) {
    if (!race_is_two_writes(c->group) || c->group->at.site != c->group->other.site) return false;
    advice->reason = "whichever comes last wins";
    advice->fix = fix_missing_coordinate(c);
    if (advice->fix) return true;
    advice->fix = subject_extent(c->subject).y > 1 && c->group->region.kind == REGION_BUFFER
                      ? "Two places of the grid give one index. It should be row * cols + col, "
                        "with the row's own length, under a guard on both row and col."
                      : "Give each thread an element of its own, let only one thread write, or "
                        "combine the values with an atomic.";
    return true;
}

static bool advise_between_blocks(const Case *c, Advice *advice) {
    if (!is_between_blocks(c)) return false;
    advice->reason =
        has_any_barrier(c)
            ? "__syncthreads() waits only for the threads of one block, and blocks run "
              "in any order"
            : "blocks run in any order, and no barrier can make one wait for another";
    if (race_is_two_writes(c->group))
        advice->fix = "Give each element to one thread, or split the kernel into two launches.";
    else if (line_at(c) <= line_other(c) && !c->group->spans_barriers)
        advice->fix = "Read from one matrix and write to another. If the new value is the one "
                      "needed, do each step in a launch of its own.";
    else
        advice->fix = "End the kernel after the write and read in another launch: a launch starts "
                      "only when the one before has ended.";
    return true;
}

static bool advise_lockstep(const Case *c, Advice *advice) {
    bool is_volatile = manner_is_volatile(c->group->at.manner);
    bool is_one_warp = dim3_count(c->subject->launch->block) <= WARP_SIZE;
    if (c->group->apart != APART_IN_WARP || (is_one_warp && !is_volatile)) return false;
    advice->reason = is_volatile ? "the threads of a warp need not run in lockstep, and volatile "
                                   "does not make them wait"
                                 : "even the threads of one warp need not run in lockstep";
    advice->fix =
        c->group->at.site == c->group->other.site
            ? "Read into a variable, call __syncwarp(), write, and call __syncwarp() again; "
              "or pass the values with __shfl_down_sync."
            : subject_format(c->subject, "Put __syncwarp() or __syncthreads() between %s and %s.",
                             line_at(c) < line_other(c) ? c->here : c->there,
                             line_at(c) < line_other(c) ? c->there : c->here);
    return true;
}

static bool advise_barrier(const Case *c, Advice *advice) {
    advice->reason = "nothing makes one wait for the other";
    if (c->group->at.site != c->group->other.site)
        advice->fix = barrier_fix(c);
    else if (is_in_loop(c) && !c->group->spans_barriers)
        advice->fix =
            "Put __syncthreads() in the loop, where every thread reaches it, so that each "
            "pass ends before the next begins.";
    else
        advice->fix =
            "Read into a variable, call __syncthreads(), and only then write; or write to "
            "a second array.";
    return true;
}

static Advice advise(const Case *c) {
    static bool (*const advisers[])(const Case *, Advice *) = {
        advise_same_value,  advise_generator,       advise_scope,    advise_atomic_and_plain,
        advise_fence,       advise_test_then_write, advise_update,   advise_shared_variable,
        advise_same_target, advise_between_blocks,  advise_lockstep, advise_barrier,
    };
    Advice advice = {0};
    for (size_t i = 0; i < COUNT_OF(advisers) && !advisers[i](c, &advice);) i++;
    return advice;
}

/* Errors first, then the farthest apart, reads before two writes, and the earliest lines. */
static bool tells_more(const Subject *subject, const RaceGroup *a, const RaceGroup *b) {
    if (a->stores_differ != b->stores_differ) return a->stores_differ;
    if (a->apart != b->apart) return a->apart > b->apart;
    if (race_is_two_writes(a) != race_is_two_writes(b)) return race_is_two_writes(b);
    if (a->at.site != b->at.site)
        return subject_line(subject, a->at.site) < subject_line(subject, b->at.site);
    if (a->other.site != b->other.site)
        return subject_line(subject, a->other.site) < subject_line(subject, b->other.site);
    return a->region.id < b->region.id;
}

static Case case_of(const Subject *subject, const RaceCluster *cluster) {
    const RaceGroup *group = cluster->groups.items[0];
    for (size_t i = 1; i < cluster->groups.count; i++)
        if (tells_more(subject, cluster->groups.items[i], group)) group = cluster->groups.items[i];
    Case c = {
        .subject = subject,
        .cluster = cluster,
        .group = group,
        .here = subject_line_name(subject, group->at.site, group->at.site),
        .there = subject_line_name(subject, group->other.site, group->at.site),
        .assignment =
            statement_assignment(subject->arena, subject_source(subject, group->other.site, 0)),
    };
    for (size_t i = 0; i < cluster->groups.count; i++) {
        const RaceGroup *each = cluster->groups.items[i];
        if (!race_is_two_writes(each) || each->region.id != group->region.id) continue;
        c.has_two_writers = true;
        c.has_rival_values |= each->stores_differ && each->at.site == each->other.site;
    }
    return c;
}

static const char *headline(const Case *c) {
    const RaceGroup *group = c->group;
    Dim3 grid = c->subject->launch->grid;
    const char *element =
        subject_element(c->subject, &group->region, (int64_t)group->offset, group->size);
    const char *what = group->stores_differ ? "race on" : "several threads store the same value to";
    if (is_between_blocks(c) && group->stores_differ)
        return subject_format(c->subject, "%s %s between blocks", what, element);
    if (is_between_blocks(c)) return subject_format(c->subject, "%s %s", what, element);
    return subject_format(c->subject, "%s %s in block %s", what, element,
                          subject_index(c->subject, group->at.id.block, grid));
}

static const char *deed(const Case *c, const RaceSide *side) {
    const char *thread = is_between_blocks(c) ? subject_thread(c->subject, side->id)
                                              : subject_local_thread(c->subject, side->id.thread);
    const char *verb = manner_writes(side->manner) ? "writes it" : "reads it";
    if (manner_writes(side->manner) && manner_is_atomic(side->manner))
        verb = "changes it atomically";
    return subject_format(c->subject, "%s %s", thread, verb);
}

/* " Bs races in the same way.", or "". */
static const char *other_arrays(const Case *c) {
    const char *names[MAX_NAMED];
    size_t count = 0;
    for (size_t i = 0; i < c->cluster->groups.count && count < MAX_NAMED; i++) {
        const char *name = c->cluster->groups.items[i]->region.name;
        if (!text_equal(name, c->group->region.name)) names[count++] = name;
    }
    if (count == 0) return "";
    return subject_format(c->subject, " The same goes for %s.",
                          subject_list(c->subject, names, count));
}

Finding race_advise(const Subject *subject, const RaceCluster *cluster) {
    Case c = case_of(subject, cluster);
    const RaceGroup *group = c.group;
    Advice advice = advise(&c);
    bool is_one_line = group->at.site == group->other.site;
    return (Finding){
        .kind = FINDING_RACE,
        .severity = group->stores_differ ? SEVERITY_ERROR : SEVERITY_WARNING,
        .at = subject_side(subject, group->at.site, group->at.id),
        .other = subject_side(subject, group->other.site, group->other.id),
        .spot = subject_spot(&group->region, (int64_t)group->offset),
        .headline = headline(&c),
        .explanation = subject_format(
            subject, "%s here and %s on %s; %s.%s",
            subject_capitalize(subject, deed(&c, &group->at)), deed(&c, &group->other),
            is_one_line ? "the same line" : c.there, advice.reason, other_arrays(&c)),
        .fix = advice.fix,
    };
}
