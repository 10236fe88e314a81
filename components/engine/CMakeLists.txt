kufunc_add_component(engine DEPENDS kufunc::types PLAIN layout/plan.cpp map/device/map_schedule.cpp map/device/pieces.cpp)
