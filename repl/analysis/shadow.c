#include "analysis/shadow.h"

#include <string.h>

#include "analysis/read_log.h"
#include "analysis/shadow_page.h"
#include "base/memory.h"

enum { RECENT_VISITS = 256, FIRST_VISITS = 64, SMALLEST_LOG_LIMIT = 1 << 20 };

/* One region's part of the shadow. */
typedef struct Area {
    ShadowPage **pages; /* NULL until one is needed */
    size_t page_count;
    ReadLog log;
    enum {
        AREA_UNUSED,
        AREA_LOGGING,  /* only read so far */
        AREA_IGNORING, /* read-only, and read more than its log could hold */
        AREA_TRACKING,
    } state;
    struct Area *next_used;
} Area;

struct Shadow {
    Allowance *allowance;
    ConflictSink sink;
    LIST(Area *) areas; /* by region id */
    Area *used_areas;
    ShadowPage *used_pages;
    Visit *visits; /* number 0 is none */
    uint32_t visit_count, visit_capacity;
    uint32_t recent[RECENT_VISITS]; /* by warp and site, so that a loop reuses its visits */
    bool has_gaps;
};

/* An access on its way into the shadow. */
typedef struct {
    const ShadowAccess *access;
    Area *area;
    Cell base; /* its cell for lane 0; 0 until one is needed */
    bool has_knowledge;
    uint32_t lane; /* the one in hand */
} Entering;

/* A granule's list, taken out of its planes. */
typedef struct {
    Cell cells[MAX_CELLS + 1];
    uint32_t count;
    Cell flags;
} CellList;

Shadow *shadow_new(Allowance *allowance, ConflictSink sink) {
    Shadow *shadow = memory_alloc(sizeof *shadow);
    *shadow = (Shadow){.allowance = allowance, .sink = sink, .visit_count = 1};
    return shadow;
}

static void area_free(Allowance *allowance, Area *area) {
    if (!area) return;
    for (size_t i = 0; area->pages && i < area->page_count; i++)
        shadow_page_free(allowance, area->pages[i]);
    allowance_return(allowance, area->pages, area->page_count * sizeof(ShadowPage *));
    read_log_free(&area->log, allowance);
    allowance_return(allowance, area, sizeof *area);
}

void shadow_free(Shadow *shadow) {
    for (size_t i = 0; i < shadow->areas.count; i++)
        area_free(shadow->allowance, shadow->areas.items[i]);
    free(shadow->areas.items);
    allowance_return(shadow->allowance, shadow->visits, shadow->visit_capacity * sizeof(Visit));
    free(shadow);
}

void shadow_clear(Shadow *shadow) {
    for (Area *area = shadow->used_areas; area; area = area->next_used) {
        area->state = AREA_UNUSED;
        area->log.length = 0;
    }
    for (ShadowPage *page = shadow->used_pages; page; page = page->next_used) page->depth = 0;
    shadow->used_areas = NULL;
    shadow->used_pages = NULL;
    shadow->visit_count = 1;
}

bool shadow_has_gaps(const Shadow *shadow) {
    return shadow->has_gaps;
}

/* Finding the place. Each gives NULL or 0 for want of memory. */

static Area *area_of(Shadow *shadow, const SimRegion *region) {
    while (shadow->areas.count <= region->id) LIST_PUSH(shadow->areas, NULL);
    Area **slot = &shadow->areas.items[region->id];
    if (!*slot) *slot = allowance_take(shadow->allowance, sizeof(Area));
    Area *area = *slot;
    if (area && area->state == AREA_UNUSED) {
        area->state = AREA_LOGGING;
        area->page_count = (region->size + PAGE_BYTES - 1) / PAGE_BYTES;
        area->next_used = shadow->used_areas;
        shadow->used_areas = area;
    }
    return area;
}

static ShadowPage *prepare_page(Shadow *shadow, Area *area, const WarpAccess *event, size_t index) {
    Allowance *allowance = shadow->allowance;
    uint32_t shift = (uint32_t)__builtin_ctz(event->size);
    uint32_t size = (uint32_t)MIN(event->region->size - index * PAGE_BYTES, (uint64_t)PAGE_BYTES);
    if (!area->pages)
        area->pages = allowance_take(allowance, area->page_count * sizeof(ShadowPage *));
    if (!area->pages) return NULL;
    if (!area->pages[index]) area->pages[index] = shadow_page_new(allowance, size, shift);
    ShadowPage *page = area->pages[index];
    if (!page || (page->shift > shift && !shadow_page_split(allowance, page, shift))) return NULL;
    if (page->depth > 0) return page;
    if (!shadow_page_deepen(allowance, page)) return NULL;
    page->next_used = shadow->used_pages;
    shadow->used_pages = page;
    return page;
}

/* With at least one plane, and granules no larger than the access. */
static inline ShadowPage *page_of(Shadow *shadow, Area *area, const WarpAccess *event,
                                  uint64_t offset) {
    ShadowPage *page = area->pages ? area->pages[offset / PAGE_BYTES] : NULL;
    if (page && page->depth > 0 && 1U << page->shift <= event->size) return page;
    return prepare_page(shadow, area, event, offset / PAGE_BYTES);
}

static uint32_t add_visit(Shadow *shadow, const Visit *visit) {
    if (shadow->visit_count >= shadow->visit_capacity) {
        uint32_t capacity = MAX(shadow->visit_capacity * 2, (uint32_t)FIRST_VISITS);
        if (capacity > MAX_VISITS) shadow->allowance->is_spent = true;
        if (capacity > MAX_VISITS) return 0;
        Visit *visits =
            allowance_resize(shadow->allowance, shadow->visits,
                             shadow->visit_capacity * sizeof(Visit), capacity * sizeof(Visit));
        if (!visits) return 0;
        shadow->visits = visits;
        shadow->visit_capacity = capacity;
    }
    shadow->visits[shadow->visit_count] = *visit;
    return shadow->visit_count++;
}

static Cell first_cell(Shadow *shadow, const Visit *visit) {
    uint32_t hash = (visit->site * MANNER_COUNT + visit->manner) * 37 + visit->stamp.warp;
    uint32_t *number = &shadow->recent[hash % RECENT_VISITS];
    if (*number == 0 || *number >= shadow->visit_count ||
        memcmp(&shadow->visits[*number], visit, sizeof *visit) != 0)
        *number = add_visit(shadow, visit);
    return *number * WARP_SIZE;
}

/* One granule. */

static const Visit *visit_of(const Shadow *shadow, Cell cell) {
    return &shadow->visits[(cell & ~CELL_FLAGS) / WARP_SIZE];
}

static bool comes_after(const Entering *entering, const Visit *earlier, uint32_t earlier_lane) {
    const Stamp *stamp = &entering->access->visit.stamp;
    if (ordering_precedes(&earlier->stamp, earlier_lane, stamp, entering->lane)) return true;
    return entering->has_knowledge && ordering_knows(entering->access->order, stamp->warp,
                                                     entering->lane, &earlier->stamp, earlier_lane);
}

/* Memory still holds what the last store left, unless that is a lane of this very one. */
static bool stores_same_value(const Shadow *shadow, const Entering *entering, Cell earlier,
                              uint64_t offset, uint32_t size) {
    const WarpAccess *event = entering->access->event;
    Manner manner = visit_of(shadow, earlier)->manner;
    if (event->kind != ACCESS_WRITE || !manner_writes(manner) || manner_is_atomic(manner))
        return false;
    uint32_t lane = entering->lane;
    uint32_t other = earlier % WARP_SIZE;
    size_t within = offset - event->offsets[lane];
    bool is_this_store = earlier - other == entering->base && other < lane &&
                         (event->lanes >> other & 1) &&
                         event->offsets[other] == event->offsets[lane];
    const uint8_t *before = is_this_store ? event->values + (size_t)other * event->size + within
                                          : event->memory + offset;
    return memcmp(before, event->values + (size_t)lane * event->size + within, size) == 0;
}

static void announce(const Shadow *shadow, const Entering *entering, Cell earlier, Cell flags,
                     uint64_t offset, uint32_t size) {
    Conflict conflict = {
        .region = entering->access->event->region,
        .offset = offset,
        .earlier = visit_of(shadow, earlier),
        .later = &entering->access->visit,
        .earlier_lane = earlier % WARP_SIZE,
        .later_lane = entering->lane,
        .is_same_value = stores_same_value(shadow, entering, earlier, offset, size),
        .is_crowded = flags & CELL_CROWDED,
    };
    shadow->sink.on_conflict(shadow->sink.state, &conflict);
}

/* Whether whatever conflicts with `earlier` conflicts with `later` too. */
static bool supersedes(const Visit *later, const Visit *earlier) {
    if (later->manner == MANNER_WRITE) return true;
    if (later->manner != earlier->manner) return false;
    return !manner_is_block_scoped(later->manner) || later->stamp.block == earlier->stamp.block;
}

/* Reports the conflicts with a granule's list, and returns the part of it that still matters. */
static void sift(const Shadow *shadow, const Entering *entering, const ShadowPage *page,
                 uint64_t offset, CellList *kept) {
    const ShadowAccess *access = entering->access;
    size_t index = offset % PAGE_BYTES >> page->shift;
    Cell flags = page->planes[0][index] & CELL_CROWDED;
    kept->count = 0;
    for (uint32_t plane = 0; plane < page->depth && page->planes[plane][index]; plane++) {
        Cell cell = page->planes[plane][index] & ~CELL_FLAGS;
        const Visit *earlier = visit_of(shadow, cell);
        if (comes_after(entering, earlier, cell % WARP_SIZE)) {
            if (supersedes(&access->visit, earlier)) continue;
        } else if (visit_conflicts(earlier, &access->visit)) {
            announce(shadow, entering, cell, flags, offset, 1U << page->shift);
        } else if (access->takes_ticket && manner_writes(earlier->manner)) {
            continue;
        }
        kept->cells[kept->count++] = cell;
    }
    kept->flags = kept->count > 0 ? flags : 0;
}

/* How large a barrier it takes to order two accesses; more than any, for two blocks. */
static uint32_t distance(const Shadow *shadow, Cell a, Cell b) {
    const Stamp *first = &visit_of(shadow, a)->stamp;
    const Stamp *second = &visit_of(shadow, b)->stamp;
    if (first->block != second->block) return UINT32_MAX;
    return (first->warp ^ second->warp) * WARP_SIZE + (a ^ b) % WARP_SIZE;
}

/* Appends the newest access. Of three in its manner it and the one farthest from it stay, which are
 * as far apart as any two of them. */
static void admit(const Shadow *shadow, CellList *list, Cell cell) {
    Manner manner = visit_of(shadow, cell)->manner;
    uint32_t alike[CELLS_PER_MANNER];
    uint32_t count = 0;
    for (uint32_t i = 0; i < list->count && count < CELLS_PER_MANNER; i++)
        if (visit_of(shadow, list->cells[i])->manner == manner) alike[count++] = i;
    if (count < CELLS_PER_MANNER) {
        list->cells[list->count++] = cell;
        return;
    }
    uint32_t first = distance(shadow, list->cells[alike[0]], cell);
    uint32_t second = distance(shadow, list->cells[alike[1]], cell);
    list->cells[alike[first < second ? 0 : 1]] = cell;
    list->flags |= CELL_CROWDED;
    if (manner == MANNER_READ && list->count == count && MAX(first, second) == UINT32_MAX)
        list->flags |= CELL_SETTLED;
}

static void enter_granule(Shadow *shadow, const Entering *entering, ShadowPage *page,
                          uint64_t offset) {
    size_t index = offset % PAGE_BYTES >> page->shift;
    CellList list;
    sift(shadow, entering, page, offset, &list);
    admit(shadow, &list, entering->base + entering->lane);
    if (list.count > page->depth && !shadow_page_deepen(shadow->allowance, page)) return;
    list.cells[0] |= list.flags;
    for (uint32_t plane = 0; plane < page->depth; plane++)
        page->planes[plane][index] = plane < list.count ? list.cells[plane] : 0;
}

/* One warp. */

static bool has_cell(Shadow *shadow, Entering *entering) {
    if (!entering->base) entering->base = first_cell(shadow, &entering->access->visit);
    return entering->base != 0;
}

static void enter_lanes(Shadow *shadow, Entering *entering) {
    const WarpAccess *event = entering->access->event;
    bool may_skip = entering->access->visit.manner == MANNER_READ && !entering->has_knowledge;
    FOR_EACH_LANE (lane, event->lanes) {
        uint64_t start = event->offsets[lane];
        ShadowPage *page = page_of(shadow, entering->area, event, start);
        if (!page) return;
        entering->lane = lane;
        for (uint64_t offset = start; offset < start + event->size; offset += 1U << page->shift) {
            Cell *first = &page->planes[0][offset % PAGE_BYTES >> page->shift];
            if (may_skip && (*first & CELL_SETTLED)) continue;
            if (!has_cell(shadow, entering)) return;
            if (*first)
                enter_granule(shadow, entering, page, offset);
            else
                *first = entering->base + lane;
        }
    }
}

/* Whether a run of cells is empty, or holds only what the same lanes did and this supersedes. */
static bool is_replaceable(const Shadow *shadow, const Visit *visit, const Cell *run) {
    Cell step = run[0] ? 1 : 0;
    Cell differs = run[0] & (CELL_FLAGS | (WARP_SIZE - 1));
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
        differs |= run[lane] ^ (run[0] + (lane & -step));
    if (differs || !run[0]) return !differs;
    const Visit *earlier = visit_of(shadow, run[0]);
    return earlier->stamp.block == visit->stamp.block && earlier->stamp.warp == visit->stamp.warp &&
           supersedes(visit, earlier);
}

/* The common case at once: a whole warp on 32 neighbouring granules of its own. */
static bool enter_run(Shadow *shadow, Entering *entering) {
    const WarpAccess *event = entering->access->event;
    if (event->pattern != PATTERN_CONTIGUOUS || event->lanes != ALL_LANES) return false;
    uint64_t within = event->offsets[0] % PAGE_BYTES;
    if (within + (uint64_t)WARP_SIZE * event->size > PAGE_BYTES) return false;
    ShadowPage *page = page_of(shadow, entering->area, event, event->offsets[0]);
    if (!page || 1U << page->shift != event->size) return false;
    size_t index = within >> page->shift;
    Cell *run = &page->planes[0][index];
    Cell deeper = 0;
    for (uint32_t lane = 0; page->depth > 1 && lane < WARP_SIZE; lane++)
        deeper |= page->planes[1][index + lane];
    if (deeper || !is_replaceable(shadow, &entering->access->visit, run)) return false;
    if (!has_cell(shadow, entering)) return false;
    for (Cell lane = 0, base = entering->base; lane < WARP_SIZE; lane++) run[lane] = base + lane;
    return true;
}

static void enter(Shadow *shadow, Area *area, const ShadowAccess *access) {
    Entering entering = {
        .access = access,
        .area = area,
        .has_knowledge =
            access->order && ordering_has_knowledge(access->order, access->visit.stamp.warp),
    };
    if (!enter_run(shadow, &entering)) enter_lanes(shadow, &entering);
}

static void start_tracking(Shadow *shadow, Area *area, const SimRegion *region) {
    shadow->has_gaps |= area->state == AREA_IGNORING;
    area->state = AREA_TRACKING;
    LoggedRead read;
    for (size_t cursor = 0; read_log_next(&area->log, &cursor, &read);) {
        WarpAccess event = {.lanes = read.lanes,
                            .kind = ACCESS_READ,
                            .pattern = read.pattern,
                            .region = region,
                            .size = read.size,
                            .offsets = read.offsets};
        enter(shadow, area, &(ShadowAccess){.event = &event, .visit = read.visit});
    }
    area->log.length = 0;
    if (area->log.capacity >= SMALLEST_LOG_LIMIT) read_log_free(&area->log, shadow->allowance);
}

/* A log may grow as large as the cells that it saves, unless none would be needed anyway. */
static bool put_off_read(Shadow *shadow, Area *area, const ShadowAccess *access) {
    if (area->state != AREA_LOGGING) return area->state == AREA_IGNORING;
    size_t limit = SMALLEST_LOG_LIMIT + (access->is_read_only ? 0 : access->event->region->size);
    if (read_log_add(&area->log, shadow->allowance, limit, &access->visit, access->event))
        return true;
    if (access->is_read_only) area->state = AREA_IGNORING;
    return access->is_read_only;
}

void shadow_access(Shadow *shadow, const ShadowAccess *access) {
    Area *area = area_of(shadow, access->event->region);
    if (!area) return;
    if (!manner_writes(access->visit.manner) && put_off_read(shadow, area, access)) return;
    if (area->state != AREA_TRACKING) start_tracking(shadow, area, access->event->region);
    enter(shadow, area, access);
}
