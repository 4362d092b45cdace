/*
 * Goes back through the journal until a launch or a copy has written the element. A launch is made
 * again as it was optimised, so that the values are the run's own to the last bit: once to find the
 * write, and once to follow the values that led to it.
 */
#include "cuwhy/debug/origin.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/debug/flow.h"
#include "cuwhy/debug/places.h"
#include "cuwhy/debug/skipped.h"
#include "cuwhy/protocol/codec.h"
#include "cuwhy/values/format.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Replay replay;
    OriginRequest *request;
    const Expression *expression;
    /* What is asked about, and when. */
    uint64_t address;
    const CType *type;
    uint32_t step;
    Moment moment;
    bool is_resolved;
    json_t *origin;
} Tracing;

static bool is_shared(uint64_t address)
{
    return address - SHARED_WINDOW <= UINT32_MAX;
}

static json_t *add_place(json_t *object, NamedPlace place)
{
    json_object_set_new(object, "element", codec_string(place.text));
    json_object_set_new(object, "buffer", codec_string(place.buffer));
    json_object_set_new(object, "index", json_integer(place.index));
    return object;
}

static json_t *add_number(json_t *object, const CType *type, uint64_t bits, bool is_unset)
{
    json_object_set_new(object, "value",
                        is_unset ? json_null() : format_number_json(&type->scalar, &bits));
    json_object_set_new(
        object, "text",
        json_string(is_unset ? "<not set>" : format_number(&type->scalar, &bits).s));
    return object;
}

static void add_value(Tracing *tracing, Viewpoint *viewpoint)
{
    enum { MOST_NUMBERS = 32 };
    Text text = {0};
    json_t *value =
        viewpoint_format(viewpoint, &(CValue){tracing->type, true, .address = tracing->address},
                         MOST_NUMBERS, &text);
    json_object_set_new(tracing->origin, "value", value ? value : json_null());
    json_object_set_new(tracing->origin, "text", codec_string(text_string(&text)));
    text_free(&text);
}

static json_t *json_of_moment(uint32_t step, Moment moment, uint64_t address, const CType *type)
{
    return json_pack("[IbbIIIii]", (json_int_t)step, moment.is_set, moment.in_debug_build,
                     (json_int_t)moment.block, (json_int_t)moment.time, (json_int_t)address,
                     (int)type->scalar.kind, (int)type->bytes);
}

static void take_read(Tracing *tracing, const json_t *read)
{
    json_int_t numbers[4] = {0};
    int small[4] = {0};
    json_unpack(json_object_get(read, "moment"), "[IbbIIIii]", &numbers[0], &small[0], &small[1],
                &numbers[1], &numbers[2], &numbers[3], &small[2], &small[3]);
    tracing->step = (uint32_t)numbers[0];
    tracing->moment = (Moment){small[0], small[1], (uint64_t)numbers[1], (uint64_t)numbers[2]};
    tracing->address = (uint64_t)numbers[3];
    tracing->type = c_type_of_number((ScalarKind)small[2], (uint64_t)small[3]);
    static const char *const kept[] = {"element", "buffer", "index", "value", "text"};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        json_object_set(tracing->origin, kept[i], json_object_get(read, kept[i]));
    json_object_set_new(tracing->origin, "read_at",
                        json_pack("{sO? sO?}", "file", json_object_get(read, "file"), "line",
                                  json_object_get(read, "line")));
}

/* An element keeps the name that the host has for it, if the user has used that. */
static void name_element(Tracing *tracing, Viewpoint *viewpoint, const Region *region)
{
    Replay *replay = &tracing->replay;
    Node *root = tracing->expression->root;
    Node *buffer = root->kind == NODE_INDEX || root->kind == NODE_UNARY ? root->operands[0] : root;
    NamedPlace place = places_name(replay, region, tracing->address, tracing->type, true);
    CValue start;
    if (region && buffer->kind == NODE_NAME && buffer->name != place.buffer &&
        !is_shared(tracing->address) && viewpoint_is_global(replay, buffer->name) &&
        evaluate(&viewpoint->scope, buffer, &start) && start.type->kind == C_POINTER &&
        c_value_load(&viewpoint->scope, &start, NULL)) {
        const uint32_t copy = places_copy_to(replay->last, buffer->name);
        place.buffer = buffer->name;
        place.index = (int64_t)(tracing->address - start.bits[0]) / (int64_t)tracing->type->bytes;
        place.text = intern_format("%s[%s]", place.buffer, number_text(place.index).s);
        tracing->step = copy && places_host_name(replay, region->address) != buffer->name
                            ? copy - 1
                            : tracing->step;
    }
    add_place(tracing->origin, place);
}

static void resolve(void *context, Viewpoint *viewpoint)
{
    Tracing *tracing = context;
    Replay *replay = &tracing->replay;
    Node *root = tracing->expression->root;
    CValue value;
    tracing->is_resolved = false;
    if (!evaluate(&viewpoint->scope, root, &value))
        return;
    /* A pointer to a single result stands for that. */
    CValue pointer = value;
    if (root->kind == NODE_NAME && value.type->kind == C_POINTER &&
        c_value_load(&viewpoint->scope, &pointer, NULL)) {
        const Region *whole = viewpoint_region(viewpoint, pointer.bits[0]);
        if (whole && whole->facts.size == value.type->target->bytes)
            value = (CValue){value.type->target, true, .address = pointer.bits[0]};
    }
    const Region *region = value.is_place ? viewpoint_region(viewpoint, value.address) : NULL;
    if (!value.is_place || value.type->kind == C_ARRAY ||
        (region && region->facts.kind > BUFFER_HEAP && !region_is_shared(region))) {
        problem_set(replay->problem, root->span,
                    "why takes one element of a buffer or of a shared array");
        problem_hint(replay->problem, "write one such as out[17]; print shows any other value");
        return;
    }
    if (!viewpoint->scope.read(
            &viewpoint->scope,
            &(CValue){value.type->kind == C_STRUCT ? c_type_named("char") : value.type, true,
                      .address = value.address})) {
        replay->problem->span = root->span;
        if (is_shared(value.address) && !region)
            problem_hint(replay->problem, "first ask about an element that was computed from it, "
                                          "or stop in its block with debug");
        return;
    }
    replay->lacks_earlier = false;
    tracing->is_resolved = true;
    tracing->address = value.address;
    tracing->type = value.type;
    tracing->step = is_shared(value.address) ? replay->step : last_run_steps(replay->last) - 1;
    name_element(tracing, viewpoint, region);
    if (!is_shared(value.address))
        return;
    tracing->moment =
        (Moment){true, true, viewpoint->event->block->number, replay_time(viewpoint->event)};
    add_value(tracing, viewpoint);
}

static bool resolve_in_launches(Tracing *tracing)
{
    Viewpoint viewpoint;
    if (!viewpoint_find_launch(&tracing->replay, tracing->expression))
        return false;
    viewpoint_open(&viewpoint, &tracing->replay, NULL, 0);
    resolve(tracing, &viewpoint);
    return tracing->is_resolved;
}

static const Region *region_of(const Load *load, Region *room)
{
    *room = (Region){load->buffer, .address = load->buffer_address};
    return load->buffer_address ? room : NULL;
}

static NamedPlace place_of(Replay *replay, const Load *load, uint64_t within)
{
    Region room;
    const Region *region = region_of(load, &room);
    return region ? places_name(replay, region, load->address + within, load->type, false)
                  : (NamedPlace){"", 0, intern_format("*%#llx", (unsigned long long)load->address),
                                 load->type};
}

/* A wide load gives one read for each number in it. `seen` has those that are listed. */
static void add_reads(Tracing *tracing, const Writer *writer, const Load *load, json_t *seen)
{
    Replay *replay = &tracing->replay;
    for (uint64_t within = 0; within < load->type->bytes;) {
        const NamedPlace place = place_of(replay, load, within);
        const CType *type =
            place.type->kind <= C_POINTER && within + place.type->bytes <= load->type->bytes
                ? place.type
                : load->type;
        const uint64_t bits = load->bits >> 8 * within;
        const Load *source = flow_load(load->source_node);
        const Moment moment = {true, writer->moment.in_debug_build, writer->moment.block,
                               load->time};
        json_t *read = add_number(add_place(json_object(), place), type, bits,
                                  load->is_unset || load->is_stray);
        replay_json_line(replay->last, read, load->place);
        json_object_set_new(read, "is_index", json_boolean(load->is_index));
        json_object_set_new(read, "stray", json_boolean(load->is_stray));
        if (load->stored_at.line)
            json_object_set_new(
                read, "stored",
                replay_json_line(
                    replay->last,
                    json_pack(
                        "{so sb}", "from",
                        source ? codec_string(
                                     place_of(replay, source,
                                              source->type->bytes == load->type->bytes ? within : 0)
                                         .text)
                               : json_null(),
                        "constant", load->was_constant),
                    load->stored_at));
        char *key = json_dumps(read, JSON_COMPACT);
        if (!load->is_stray && !load->is_remote)
            json_object_set_new(read, "moment",
                                json_of_moment(replay->step, moment, load->address + within, type));
        if (!json_object_get(seen, key))
            json_array_append_new(json_object_get(tracing->origin, "reads"), read);
        json_object_set_new(seen, key, json_true());
        free(key);
        within += type->bytes;
    }
}

/* Returns the operand of the latest write. */
static uint64_t add_all_reads(Tracing *tracing, const Writers *writers)
{
    enum { MOST_READS = 4096 };
    json_t *seen = json_object();
    size_t count = 0;
    bool is_cut = writers->is_cut;
    Flow flow = {0};
    for (int at = writers->count; at-- > 0;) {
        flow = flow_of_write(&tracing->replay, &writers->items[at]);
        for (size_t i = 0; i < flow.count && count++ < MOST_READS; i++)
            add_reads(tracing, &writers->items[at], &flow.loads[i], seen);
        is_cut |= flow.is_cut || count > MOST_READS;
    }
    json_object_set_new(tracing->origin, "complete", json_boolean(!is_cut));
    return flow.bits;
}

static void describe_write(Tracing *tracing, const Writers *writers, bool is_final)
{
    const Writer *writer = &writers->items[0];
    Replay *replay = &tracing->replay;
    json_t *origin = tracing->origin;
    const CType *type = tracing->type;
    const uint64_t start = writer->buffer_address;
    const uint64_t operand = add_all_reads(tracing, writers);
    replay_json_thread(replay, replay_json_line(replay->last, origin, writer->place),
                       writer->moment.block, writer->thread);
    replay_json_launch(replay->last, origin, replay->step);
    json_object_set_new(origin, "access",
                        json_string(writer->kind == ACCESS_ATOMIC ? "update" : "write"));
    json_object_set_new(origin, "writes", json_integer((json_int_t)writer->count));
    if (writer->kind == ACCESS_ATOMIC && type->kind == C_NUMBER) {
        json_object_set_new(origin, "operand", add_number(json_object(), type, operand, false));
        json_object_set_new(origin, "start",
                            add_number(json_object(), type, writer->first_bits, false));
    }
    tracing->request->has_writer = true;
    tracing->request->writer =
        (AccessPoint){replay->step,
                      replay_thread_facts(replay, writer->moment.block, writer->thread),
                      (int64_t)(writer->address - start),
                      writer->earlier_writes,
                      is_final ? writer->address : 0,
                      writer->kind == ACCESS_STORE,
                      (uint8_t)operand};
    tracing->request->writer.thread.place = writer->place;
    tracing->request->writer.thread.access = writer->kind;
    const Statements list = statements_of_thread(replay, writer->moment.block, writer->thread,
                                                 &tracing->request->writer);
    const Position position =
        inspect_position(replay, writer->moment.block, writer->thread, &list, list.wanted);
    /* The floats of a build with -G may differ from the run's in their last digits. */
    if (!list.is_exact || list.wanted >= list.count)
        return;
    inspect_line(replay, &position, false, origin);
    replay_json_line(replay->last, origin, list.items[list.wanted].instruction->place);
}

static void set_cause(const Tracing *tracing, const char *key, const char *text)
{
    json_object_set_new(tracing->origin, key, codec_string(text));
}

static const char *line_of_step(const Tracing *tracing, const JournalStep *step)
{
    const Evidence *evidence = &tracing->replay.last->file.evidence;
    return source_line_name(
        step->launch && step->launch <= evidence->recording->launch_count
            ? evidence_launch_line(evidence, &evidence->recording->launches[step->launch - 1].facts)
            : evidence_stack_line(evidence, step->stack));
}

/* Returns whether the launch settles the matter. `skipper` is the last that wrote around it,
 * from 1. */
static bool try_launch(Tracing *tracing, uint32_t step, Moment moment, uint32_t *skipper)
{
    Replay *replay = &tracing->replay;
    const JournalStep *own = last_run_step(replay->last, step);
    const SavedBuffer *saved = last_run_buffer(replay->last, step, tracing->address);
    const uint64_t offset = saved ? tracing->address - saved->address : 0;
    const bool may_write = !own || is_shared(tracing->address) ||
                           (saved && offset < saved->written_end &&
                            offset + tracing->type->bytes > saved->written_start);
    const bool has_value = json_object_get(tracing->origin, "text") != NULL;
    if (!replay_is_possible(replay->last, step) || (!may_write && (has_value || !saved)) ||
        !replay_open(replay, step)) {
        if (may_write && own)
            set_cause(
                tracing, "source",
                intern_format(
                    "the launch at %s may have written it, but is a library's or was not recorded",
                    line_of_step(tracing, own)));
        *skipper = !*skipper && saved && saved->written_end && !moment.is_set &&
                           replay_is_possible(replay->last, step)
                       ? step + 1
                       : *skipper;
        return may_write;
    }
    const Writers writers = writer_find(replay, tracing->address, tracing->type->bytes, moment);
    const Region *region = memory_find(&replay->loaded->device.memory, tracing->address);
    Viewpoint viewpoint;
    viewpoint_open(&viewpoint, replay, NULL, 0);
    const json_t *earlier = json_incref(json_object_get(tracing->origin, "text"));
    const json_t *read = json_incref(json_object_get(tracing->origin, "value"));
    if (region && (!has_value || (writers.count && region_is_hosts_too(region))))
        add_value(tracing, &viewpoint);
    if (has_value && !json_equal(earlier, json_object_get(tracing->origin, "text"))) {
        json_object_set(tracing->origin, "text", (json_t *)earlier);
        json_object_set(tracing->origin, "value", (json_t *)read);
        set_cause(tracing, "source",
                  "the host wrote it directly, since it is in managed or pinned memory");
    } else if (writers.count) {
        describe_write(tracing, &writers, !moment.is_set);
    } else if (!*skipper && !moment.is_set && region &&
               (replay_writes(replay, region) || !region->footprint)) {
        *skipper = step + 1;
    }
    return writers.count > 0;
}

static bool try_copy(Tracing *tracing, uint32_t index)
{
    const JournalStep *step = last_run_step(tracing->replay.last, index);
    const uint64_t offset = tracing->address - step->to;
    if (!step->to || offset >= step->bytes || !step->pitch || offset % step->pitch >= step->width)
        return false;
    set_cause(tracing, "source",
              intern_format("%s at %s",
                            step->kind == WORK_ROUTINE ? "it was computed by cuBLAS"
                            : step->kind == WORK_FILL  ? "it was set by the cudaMemset"
                            : step->from               ? "it was copied within the GPU"
                                                       : "it was copied from the host",
                            line_of_step(tracing, step)));
    if (step->from && step->width == step->bytes && tracing->type->kind == C_NUMBER) {
        /* The source has the same value, so the search goes on there. */
        json_object_set(tracing->origin, "copied", json_object_get(tracing->origin, "source"));
        json_object_del(tracing->origin, "source");
        tracing->address = step->from + offset;
        return false;
    }
    return true;
}

static const char *describe_start(Tracing *tracing)
{
    const LastRun *last = tracing->replay.last;
    const Region *region =
        tracing->replay.is_open
            ? memory_find(&tracing->replay.loaded->device.memory, tracing->address)
            : NULL;
    if (is_shared(tracing->address))
        return "its block had not written it by then";
    if (region && region->contents)
        return region->given ? "it has the given contents"
                             : "it has the made-up value that it started with";
    if (last->file.job)
        return last->file.passed ? "it has what the program passed to this launch"
                                 : "it has its initial value";
    return region && region_is_hosts_too(region)
               ? "it is in managed or pinned memory, where the host's own writes are not recorded"
           : region && region->facts.name
               ? "it has its initial value"
               : "no copy wrote it either, so it holds whatever was in that memory";
}

static void trace(Tracing *tracing)
{
    const LastRun *last = tracing->replay.last;
    const Journal *journal = &last->file.evidence.recording->journal;
    const JournalStep *start = last_run_step(last, tracing->step);
    uint32_t skipper = 0;
    uint64_t skipped = tracing->address;
    bool is_settled = false;
    for (uint32_t index = tracing->step + 1; !is_settled && index-- > 0;) {
        const JournalStep *step = last_run_step(last, index);
        skipped = skipper ? skipped : tracing->address;
        if (!step || step->process == start->process)
            is_settled =
                !step || step->kind == WORK_LAUNCH
                    ? try_launch(tracing, index,
                                 index == tracing->step ? tracing->moment : (Moment){0}, &skipper)
                    : try_copy(tracing, index);
        if (!is_settled && (is_shared(tracing->address) || index == 0 ||
                            (journal->restarts && index == journal->gap))) {
            set_cause(tracing, "source",
                      journal->restarts && index == journal->gap && !is_shared(tracing->address)
                          ? "cuwhy has not kept the program's earlier launches and copies"
                          : describe_start(tracing));
            is_settled = true;
        }
    }
    if (!tracing->request->has_writer && skipper && replay_open(&tracing->replay, skipper - 1))
        skipped_explain(&tracing->replay, skipped,
                        tracing->type->kind == C_NUMBER ? tracing->type
                                                        : c_type_of_number(SCALAR_UNSIGNED, 1),
                        tracing->origin, &tracing->request->guard);
    tracing->request->has_guard = json_object_get(tracing->origin, "guard") != NULL;
}

json_t *origin_find(const LastRun *last, void *request, Problem *problem)
{
    static Tracing tracing;
    OriginRequest *own = request;
    tracing = (Tracing){
        {last, .problem = problem},
        own,
        .origin = json_pack("{sn sn sn sn s[]}", "file", "line", "block", "thread", "reads")};
    if (own->read) {
        take_read(&tracing, own->read);
    } else {
        tracing.expression = expression_read(own->element.line, own->element.start, problem);
        const bool has_thread = own->position && own->position->kind == AT_STATEMENT;
        if (!tracing.expression)
            return NULL;
        if (has_thread && inspect_at(&tracing.replay, own->position, resolve, NULL, &tracing) &&
            !tracing.is_resolved && !util_starts(problem->message, "there is no variable"))
            return NULL;
        if (!tracing.is_resolved && !resolve_in_launches(&tracing))
            return NULL;
    }
    trace(&tracing);
    if (!json_object_get(tracing.origin, "text"))
        json_object_update_new(tracing.origin, json_pack("{sn sn}", "value", "text"));
    return tracing.origin;
}
