#include "analysis/shadow_page.h"

#include <string.h>

static size_t cell_count(const ShadowPage *page) {
    return (page->size + (1U << page->shift) - 1) >> page->shift;
}

static size_t plane_bytes(const ShadowPage *page) {
    return cell_count(page) * sizeof(Cell);
}

static void free_planes(Allowance *allowance, ShadowPage *page) {
    for (uint32_t i = 0; i < MAX_CELLS; i++)
        allowance_return(allowance, page->planes[i], plane_bytes(page));
}

ShadowPage *shadow_page_new(Allowance *allowance, uint32_t size, uint32_t shift) {
    ShadowPage *page = allowance_take(allowance, sizeof *page);
    if (page) *page = (ShadowPage){.size = size, .shift = shift};
    return page;
}

bool shadow_page_deepen(Allowance *allowance, ShadowPage *page) {
    Cell **plane = &page->planes[page->depth];
    if (*plane)
        memset(*plane, 0, plane_bytes(page));
    else
        *plane = allowance_take(allowance, plane_bytes(page));
    if (*plane) page->depth++;
    return *plane != NULL;
}

bool shadow_page_split(Allowance *allowance, ShadowPage *page, uint32_t shift) {
    ShadowPage finer = {.size = page->size, .shift = shift, .next_used = page->next_used};
    for (uint32_t plane = 0; plane < page->depth; plane++) {
        if (!shadow_page_deepen(allowance, &finer)) {
            free_planes(allowance, &finer);
            return false;
        }
        for (size_t i = 0; i < cell_count(&finer); i++)
            finer.planes[plane][i] = page->planes[plane][i >> (page->shift - shift)];
    }
    free_planes(allowance, page);
    *page = finer;
    return true;
}

void shadow_page_free(Allowance *allowance, ShadowPage *page) {
    if (!page) return;
    free_planes(allowance, page);
    allowance_return(allowance, page, sizeof *page);
}
