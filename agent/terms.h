/* What a goal's actions, workflows and DroidClaw's flows have in common. */
#ifndef RT_AGENT_TERMS_H
#define RT_AGENT_TERMS_H

#define RT_MOST_GOAL_STEPS 10000
#define RT_PACKAGE_PATTERN "\\A[A-Za-z][A-Za-z0-9_.]*\\z"

/* DroidClaw's name for a page of Settings, and the action that opens it. */
#define RT_SETTINGS_PAGES(X) \
    X("wifi", "android.settings.WIFI_SETTINGS") \
    X("bluetooth", "android.settings.BLUETOOTH_SETTINGS") \
    X("display", "android.settings.DISPLAY_SETTINGS") \
    X("sound", "android.settings.SOUND_SETTINGS") \
    X("battery", "android.settings.BATTERY_SAVER_SETTINGS") \
    X("location", "android.settings.LOCATION_SOURCE_SETTINGS") \
    X("apps", "android.settings.APPLICATION_SETTINGS") \
    X("date", "android.settings.DATE_SETTINGS") \
    X("accessibility", "android.settings.ACCESSIBILITY_SETTINGS") \
    X("developer", "android.settings.APPLICATION_DEVELOPMENT_SETTINGS")

#endif
