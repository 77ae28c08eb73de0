/* A vector's values as bars. Under them, a line joins each two elements that are all that some
 * thread touched since the last barrier: the pairs of a sorting network, or of a tree sum. */
#include "view/draw.h"

#include "view/timeline.h"

#include <stdlib.h>
#include <string.h>

enum { EIGHTHS = 8, MOST_TOUCHES = 1 << 16, MOST_LINK_LINES = 8 };

static void draw_bar(Pen *pen, Paint paint, double share, int width) {
    int height = pen->area.height, left = pen->x;
    int eighths = 1 + (int)(share * (height * EIGHTHS - 1) + 0.5);
    for (int y = height - 1; eighths > 0; y--, eighths -= EIGHTHS) {
        pen_move(pen, left, y);
        pen_repeat(pen, paint, U'▁' + (uint32_t)MIN(eighths, EIGHTHS) - 1, width);
    }
}

static void draw_columns(const Drawing *drawing, const Pane *pane, Rect area, const Mark *marks) {
    const Chart *chart = &pane->chart;
    const Matrix *memory = scene_memory(drawing->scene, pane->array);
    Window window = pane_window(pane);
    Pen labels = pen_in(drawing->canvas, rect_take_bottom(&area, 1));
    Pen bars = pen_in(drawing->canvas, area);
    int gap = chart->cell_width > 1;
    for (int x = 0; x < window.width; x++) {
        int64_t item = 0;
        if (!chart_item(chart, window.x + x, 0, &item)) continue;
        Face face = draw_face(drawing, pane, window.x + x, 0, item);
        bars.x = x * chart->cell_width + gap;
        if (memory && item >= 0 && item < pane->sheet.count &&
            matrix_is_written(memory, (uint64_t)item))
            draw_bar(&bars, face.flag == ' ' ? face.paint : PAINT_ERROR,
                     pane_share(pane, scalar_real(matrix_get(memory, (uint64_t)item))),
                     chart->cell_width - gap);
        if (face.flag == ' ') face = (Face){PAINT_PLAIN, ' ', ' ', face.label};
        if (text_equal(text_string(&face.label), "#")) text_clear(&face.label);
        labels.x = x * chart->cell_width;
        draw_cell(&labels, chart, &face, marks[x], x ? marks[x - 1] : MARK_NONE);
        text_free(&face.label);
    }
}

typedef struct {
    uint64_t thread;
    int64_t item;
    bool is_write;
} Contact;

typedef LIST(Contact) Contacts;

static void collect(void *state, const Stretch *stretch) {
    Contacts *contacts = state;
    for (int64_t item = stretch->first_item; item < stretch->end_item; item++) {
        uint64_t first = stretch_thread_at(stretch, item);
        uint64_t end = first + (stretch->stride ? 1 : stretch->thread_count);
        for (uint64_t thread = first; thread < end && contacts->count < MOST_TOUCHES; thread++)
            LIST_PUSH(*contacts, (Contact){thread, item, stretch->kind != ACCESS_READ});
    }
}

static int compare_contacts(const void *a, const void *b) {
    const Contact *left = a, *right = b;
    if (left->thread != right->thread) return left->thread < right->thread ? -1 : 1;
    return (left->item > right->item) - (left->item < right->item);
}

typedef struct {
    uint64_t thread;
    int64_t items[2];
    bool was_written;
} Pair;

/* Takes one thread's contacts from the front. Returns whether they are of just two elements. */
static bool take_pair(const Contact **next, const Contact *end, Pair *pair) {
    *pair = (Pair){(*next)->thread, {(*next)->item, (*next)->item}, false};
    int count = 1;
    for (; *next < end && (*next)->thread == pair->thread; ++*next) {
        count += (*next)->item != pair->items[1];
        pair->items[1] = (*next)->item;
        pair->was_written |= (*next)->is_write;
    }
    return count == 2;
}

static int column_of(const Pane *pane, int64_t item) {
    int width = pane->chart.cell_width;
    return (int)(chart_place(&pane->chart, item).x - pane->left) * width + width / 2;
}

static bool is_free(const Pen *pen, int left, int right) {
    for (int x = MAX(left, 0); x <= MIN(right, pen->area.width - 1); x++)
        if (canvas_at(pen->canvas, pen->area.x + x, pen->area.y + pen->y)->glyph != ' ')
            return false;
    return true;
}

/* On the first line that has room. False if none has. */
static bool draw_link(Pen pen, const Pane *pane, const Pair *pair, bool is_selected) {
    int left = column_of(pane, pair->items[0]), right = column_of(pane, pair->items[1]);
    while (pen.y < pen.area.height && !is_free(&pen, left, right)) pen.y++;
    Paint paint = is_selected ? PAINT_ACCENT : pair->was_written ? PAINT_BOLD : PAINT_DIM;
    pen.x = left;
    pen_glyph(&pen, paint, pair->was_written ? U'╚' : U'└');
    pen_repeat(&pen, paint, pair->was_written ? U'═' : U'─', right - left - 1);
    pen_glyph(&pen, paint, pair->was_written ? U'╝' : U'┘');
    return pen.y < pen.area.height;
}

/* Returns how many found no room. */
static int draw_links(const Drawing *drawing, const Pane *pane, Rect area, const Contacts *contacts,
                      bool selected_only) {
    Window window = pane_window(pane);
    int hidden = 0;
    const Contact *next = contacts->items, *end = next + contacts->count;
    for (Pair pair; next < end;) {
        if (!take_pair(&next, end, &pair)) continue;
        bool is_selected = drawing->scene->has_thread && pair.thread == drawing->scene->thread;
        if (is_selected != selected_only || chart_place(&pane->chart, pair.items[1]).x < window.x ||
            chart_place(&pane->chart, pair.items[0]).x >= window.x + window.width)
            continue;
        hidden += !draw_link(pen_in(drawing->canvas, area), pane, &pair, is_selected);
    }
    return hidden;
}

static void draw_pairs(const Drawing *drawing, const Pane *pane, Rect area) {
    Contacts contacts = {0};
    LogFilter filter = timeline_phase(drawing->scene, pane->array);
    log_walk(pane->array->log, &filter, collect, &contacts);
    if (contacts.count && contacts.count < MOST_TOUCHES) {
        qsort(contacts.items, contacts.count, sizeof(Contact), compare_contacts);
        draw_links(drawing, pane, area, &contacts, true);
        int hidden = draw_links(drawing, pane, area, &contacts, false);
        Text note = {0};
        if (hidden) text_printf(&note, " %d more pair%s", hidden, text_plural((unsigned)hidden));
        Pen pen = pen_in(drawing->canvas, pane->area);
        pen.x = MAX(pen_room(&pen) - (int)note.length - 1, pane->title_width);
        pen_try(&pen, PAINT_DIM, text_string(&note));
        text_free(&note);
    }
    free(contacts.items);
}

void draw_bars(const Drawing *drawing, const Pane *pane, const Mark *marks) {
    Rect area = pane->body;
    bool shows_pairs = !chart_is_reduced(&pane->chart) && pane->array->was_read;
    Rect links =
        rect_take_bottom(&area, shows_pairs ? MIN(area.height * 2 / 5, MOST_LINK_LINES) : 0);
    draw_columns(drawing, pane, area, marks);
    if (links.height) draw_pairs(drawing, pane, links);
}
