import { type NotificationData, notifications } from "@mantine/notifications";
import { messageOf } from "./api/errors";

export function announce(message: string, position?: NotificationData["position"]) {
  notifications.show({ message, position });
}

export function warn(message: string) {
  notifications.show({ color: "red", message, autoClose: 8000 });
}

export const complain = (error: unknown) => warn(messageOf(error));
